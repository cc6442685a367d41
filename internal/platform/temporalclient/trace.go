package temporalclient

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
)

const traceHeader = "_tracer-data"

// traced carries the caller's trace to the workflow, in the form that the SDK's interceptor reads.
// Headers are not encrypted, so it leaves baggage behind.
func traced(ctx context.Context) *common.Header {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	payload, err := converter.GetDefaultDataConverter().ToPayload(carrier)
	if len(carrier) == 0 || err != nil {
		return nil
	}
	return &common.Header{Fields: map[string]*common.Payload{traceHeader: payload}}
}
