package process

import (
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"
)

// clearMarked empties every field, at any depth, that has the boolean option, and returns their JSON names.
func clearMarked(m protoreflect.Message, option protoreflect.ExtensionType) (cleared []string) {
	if custom, ok := m.Interface().(*anypb.Any); ok {
		// Which fields of an unknown message have the option is not known either.
		content, err := custom.UnmarshalNew()
		if custom.Value = nil; err == nil {
			cleared = clearMarked(content.ProtoReflect(), option)
			custom.Value, _ = proto.MarshalOptions{Deterministic: true}.Marshal(content)
		}
		return cleared
	}
	look := func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case Marked(field, option):
			m.Clear(field)
			cleared = append(cleared, field.JSONName())
		case field.Message() == nil || field.IsMap() && field.MapValue().Message() == nil:
		case field.IsMap():
			for _, item := range value.Map().Range {
				cleared = append(cleared, clearMarked(item.Message(), option)...)
			}
		case field.IsList():
			for i := range value.List().Len() {
				cleared = append(cleared, clearMarked(value.List().Get(i).Message(), option)...)
			}
		default:
			cleared = append(cleared, clearMarked(value.Message(), option)...)
		}
		return true
	}
	if extendable(m.Descriptor()) {
		m.Range(look)
		return cleared
	}
	for _, field := range fieldsToward(m.Descriptor(), option) {
		if m.Has(field) {
			look(field, m.Get(field))
		}
	}
	return cleared
}

// extendable messages may have fields that their descriptor does not list.
func extendable(m protoreflect.MessageDescriptor) bool { return m.ExtensionRanges().Len() > 0 }

// knownFields has the answers of fieldsToward. Each record of a list is cleared, and few of its fields need a look.
var knownFields sync.Map

// fieldsToward lists the fields of a message that have the option, or may hold one that has.
func fieldsToward(m protoreflect.MessageDescriptor, option protoreflect.ExtensionType) (fields []protoreflect.FieldDescriptor) {
	key := [2]any{m, option}
	if known, ok := knownFields.Load(key); ok {
		fields, _ = known.([]protoreflect.FieldDescriptor)
		return fields
	}
	for i := range m.Fields().Len() {
		if field := m.Fields().Get(i); leadsTo(field, option, map[protoreflect.FullName]bool{}) {
			fields = append(fields, field)
		}
	}
	knownFields.Store(key, fields)
	return fields
}

func leadsTo(field protoreflect.FieldDescriptor, option protoreflect.ExtensionType, seen map[protoreflect.FullName]bool) bool {
	inner := field.Message()
	switch {
	case Marked(field, option):
		return true
	case inner == nil || seen[inner.FullName()]:
		return false
	case inner.FullName() == "google.protobuf.Any" || extendable(inner):
		return true
	}
	seen[inner.FullName()] = true
	for i := range inner.Fields().Len() {
		if leadsTo(inner.Fields().Get(i), option, seen) {
			return true
		}
	}
	return false
}

// Marked reports whether a field has one of the options of options.proto.
func Marked(field protoreflect.FieldDescriptor, option protoreflect.ExtensionType) bool {
	options := field.Options()
	return options.ProtoReflect().IsValid() && proto.GetExtension(options, option) == true
}
