package server

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"github.com/sluice-gateway/sluice/internal/process"
)

// checkForm holds gRPC to the rules of JSON. Protobuf passes over a field or an enum value that it
// does not know, and a newer client's "ask for approval" must not be passed over.
// It also keeps control characters from every handler, and so from every query.
func checkForm(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if message, ok := req.(proto.Message); ok {
		if proto.Size(message) > maxRequestBytes {
			return nil, overLimit(maxRequestBytes)
		}
		var problems process.Problems
		checkMessage(message.ProtoReflect(), "", &problems)
		if err := problems.Err(); err != nil {
			return nil, err
		}
	}
	return next(ctx, req)
}

func checkMessage(m protoreflect.Message, path string, problems *process.Problems) {
	if custom, ok := m.Interface().(*anypb.Any); ok {
		// Start names a type that it does not know.
		if content, err := custom.UnmarshalNew(); err == nil {
			m = content.ProtoReflect()
		}
	}
	if unknown := m.GetUnknown(); len(unknown) > 0 {
		number, _, _ := protowire.ConsumeTag(unknown)
		problems.Add(fmt.Sprintf("%s#%d", path, number), "is not a field of %s", m.Descriptor().Name())
	}
	m.Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		name := path + field.JSONName()
		switch {
		case field.IsList():
			for i := range value.List().Len() {
				checkValue(field, value.List().Get(i), fmt.Sprintf("%s[%d]", name, i), problems)
			}
		case field.IsMap():
			value.Map().Range(func(key protoreflect.MapKey, value protoreflect.Value) bool {
				checkValue(field.MapKey(), key.Value(), name, problems)
				checkValue(field.MapValue(), value, fmt.Sprintf("%s[%.64q]", name, key.String()), problems)
				return true
			})
		default:
			checkValue(field, value, name, problems)
		}
		return true
	})
}

func checkValue(field protoreflect.FieldDescriptor, value protoreflect.Value, name string, problems *process.Problems) {
	switch {
	case field.Message() != nil:
		checkMessage(value.Message(), name+".", problems)
	case field.Enum() != nil && field.Enum().Values().ByNumber(value.Enum()) == nil:
		problems.Add(name, "%d is not a value of %s", value.Enum(), field.Enum().Name())
	case field.Kind() == protoreflect.StringKind && hasControl(field.Name(), value.String()):
		problems.Add(name, "contains a control character")
	}
}

// verbatim fields are looked up or stored as they are. The others may be prose, with its tabs and line ends.
var verbatim = []protoreflect.Name{"id", "url", "page_token", "account", "file"}

func hasControl(field protoreflect.Name, text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsControl(r) && (!unicode.IsSpace(r) || slices.Contains(verbatim, field))
	})
}
