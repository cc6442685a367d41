package temporalclient_test

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
)

// slowOnce stands for a codec that a large payload or a busy machine holds up.
type slowOnce struct {
	converter.PayloadCodec
	delay func()
}

func (s slowOnce) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	s.delay()
	return s.PayloadCodec.Decode(payloads)
}

func TestASlowCodecDoesNotTripTheDeadlockDetector(t *testing.T) {
	t.Parallel()
	const limit = 500 * time.Millisecond
	run := func(convert func(converter.PayloadCodec) converter.DataConverter) error {
		var suite testsuite.WorkflowTestSuite
		suite.SetLogger(log.NewStructuredLogger(telemetry.Quiet().Log))
		slow := slowOnce{converter.NewZlibCodec(converter.ZlibCodecOptions{}), sync.OnceFunc(func() { time.Sleep(3 * limit) })}
		env := suite.NewTestWorkflowEnvironment().SetDataConverter(convert(slow)).SetWorkerOptions(worker.Options{DeadlockDetectionTimeout: limit})
		env.RegisterDelayedCallback(func() { env.SignalWorkflow("s", "text") }, time.Minute)
		env.ExecuteWorkflow(func(ctx workflow.Context) error {
			workflow.GetSignalChannel(ctx, "s").Receive(ctx, new(string))
			return nil
		})
		return env.GetWorkflowError()
	}
	require.NoError(t, run(func(c converter.PayloadCodec) converter.DataConverter { return temporalclient.NewConverters(c).Data }))
	require.ErrorContains(t, run(func(c converter.PayloadCodec) converter.DataConverter {
		return converter.NewCodecDataConverter(temporalclient.Plain, c)
	}), "TMPRL1101", "without the care, it would")
}
