// Package protoform reads a request from JSON, and says by field path what is wrong with it.
package protoform

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Unmarshal is protojson.Unmarshal, whose own errors give only a line and a column.
func Unmarshal(body []byte, message proto.Message) error {
	err := protojson.Unmarshal(body, message)
	if err == nil {
		return nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage))); ok {
		return process.Invalid("body", "is not valid JSON: %s, at byte %d", syntax, syntax.Offset)
	}
	if found := locate(body, message.ProtoReflect().Descriptor(), ""); found != nil {
		return found
	}
	// What is left are fields given twice, and bytes that are not UTF-8.
	_, cause, _ := strings.Cut(err.Error(), "): ")
	return process.Invalid("body", "%s", strings.ToValidUTF8(cause, "?"))
}

// locate tries each field of a JSON object alone, and descends into the first that fails.
func locate(object []byte, in protoreflect.MessageDescriptor, path string) error {
	var members map[string]json.RawMessage
	if json.Unmarshal(object, &members) != nil {
		return process.Invalid(cmp.Or(strings.TrimSuffix(path, "."), "body"), "must be a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		field := Field(in, name)
		if field == nil {
			return process.Invalid(path+name, "is not a known field")
		}
		if protojson.Unmarshal(fmt.Appendf(nil, `{%q:%s}`, name, members[name]), dynamicpb.NewMessage(in)) == nil {
			continue
		}
		var items []json.RawMessage
		switch inner := field.Message(); {
		case inner != nil && inner.Name() == "Any":
			return locateInAny(members[name], path+name+".")
		case inner != nil && field.IsList() && json.Unmarshal(members[name], &items) == nil:
			for i, item := range items {
				if err := locate(item, inner, fmt.Sprintf("%s%s[%d].", path, name, i)); err != nil {
					return err
				}
			}
		case inner != nil && !field.IsList() && !field.IsMap() && inner.ParentFile().Package() != "google.protobuf":
			return locate(members[name], inner, path+name+".")
		}
		return process.Invalid(path+name, "%s", Expected(field))
	}
	return nil
}

func locateInAny(object []byte, path string) error {
	var members map[string]json.RawMessage
	var typeURL string
	if json.Unmarshal(object, &members) != nil || json.Unmarshal(members["@type"], &typeURL) != nil {
		return process.Invalid(path+"@type", `is required, such as "type.googleapis.com/example.v1.StandingOrder"`)
	}
	messageType, err := protoregistry.GlobalTypes.FindMessageByURL(typeURL)
	if err != nil {
		return process.UnknownKind(typeURL)
	}
	delete(members, "@type")
	if object, err = json.Marshal(members); err != nil {
		return err
	}
	return locate(object, messageType.Descriptor(), path)
}

// Field finds a field by either of its names, or returns nil.
func Field(in protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if field := in.Fields().ByJSONName(name); field != nil {
		return field
	}
	return in.Fields().ByTextName(name)
}

// Expected says what a field takes.
func Expected(field protoreflect.FieldDescriptor) string {
	switch {
	case field.IsList():
		return "must be a list"
	case field.Enum() != nil:
		var names []string
		for i := 1; i < field.Enum().Values().Len(); i++ {
			names = append(names, string(field.Enum().Values().Get(i).Name()))
		}
		return "must be one of " + strings.Join(names, ", ")
	case field.Message() != nil && field.Message().Name() == "Duration":
		return `must be a number of seconds, such as "3600s"`
	case field.Message() != nil:
		return "must be a " + string(field.Message().Name())
	case field.Kind() == protoreflect.StringKind:
		return "must be a string of UTF-8, in quotes"
	case field.Kind() == protoreflect.BoolKind:
		return "must be true or false"
	default:
		return "must be a whole number"
	}
}
