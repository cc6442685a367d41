package temporalclient

import (
	"errors"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/sluice-gateway/sluice/internal/platform/codec"
)

// Plain writes protos in binary. The default ProtoJSON refuses unknown fields, which would break a
// rolling deploy. It is what lies under the encryption.
var Plain = converter.NewCompositeDataConverter(
	converter.NewNilPayloadConverter(),
	converter.NewProtoPayloadConverter(),
	converter.NewJSONPayloadConverter(),
)

// Converters turn values and errors into encrypted payloads.
type Converters struct {
	Data    converter.DataConverter
	Failure converter.FailureConverter
}

// NewConverters keeps the codec's time from counting towards the SDK's deadlock detector.
func NewConverters(c converter.PayloadCodec) Converters {
	data := workflow.DataConverterWithoutDeadlockDetection(converter.NewCodecDataConverter(Plain, c))
	return Converters{
		Data:    data,
		Failure: temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{DataConverter: data, EncodeCommonAttributes: true}),
	}
}

// insistent is the codec for workflow code. The SDK drops a signal that it cannot decode, and takes a
// result that it cannot decode for a failed step. That is right for a forgery. For a key that this
// worker lacks it would lose a decision, so the task fails instead, and waits for a worker that has it.
type insistent struct{ codec.Codec }

func (c insistent) Decode(payloads []*common.Payload) ([]*common.Payload, error) {
	decoded, err := c.Codec.Decode(payloads)
	if errors.Is(err, codec.ErrUnknownKey) {
		panic(err)
	}
	return decoded, err
}
