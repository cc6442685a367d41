package server

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/sluice-gateway/sluice/internal/process"
)

// checkForm holds gRPC to the rules of JSON. Protobuf passes over a field or an enum value that it
// does not know, and a newer client's "ask for approval" must not be passed over.
func checkForm(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if message, ok := req.(proto.Message); ok {
		if proto.Size(message) > maxRequestBytes {
			return nil, overLimit(maxRequestBytes)
		}
		var problems process.Problems
		findUnknown(message.ProtoReflect(), "", &problems)
		if err := problems.Err(); err != nil {
			return nil, err
		}
	}
	return next(ctx, req)
}

func findUnknown(m protoreflect.Message, path string, problems *process.Problems) {
	if unknown := m.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		problems.Add(fmt.Sprintf("%s#%d", path, number), "is not a field of %s", m.Descriptor().Name())
	}
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		name := path + field.JSONName()
		switch {
		case field.Message() != nil && field.IsList():
			for i := range value.List().Len() {
				findUnknown(value.List().Get(i).Message(), fmt.Sprintf("%s[%d].", name, i), problems)
			}
		case field.IsList() || field.IsMap():
		case field.Message() != nil:
			findUnknown(value.Message(), name+".", problems)
		case field.Enum() != nil && field.Enum().Values().ByNumber(value.Enum()) == nil:
			problems.Add(name, "%d is not a value of %s", value.Enum(), field.Enum().Name())
		}
		return true
	})
}
