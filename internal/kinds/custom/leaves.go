package custom

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// leaf is the way from a kind's message to a field that people see as one value.
type leaf []protoreflect.FieldDescriptor

// leaves passes over maps and lists of messages, which only the API's own request can give.
func leaves(message protoreflect.MessageDescriptor, above leaf) (all []leaf) {
	const maxDepth = 4
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		switch l := append(slices.Clip(above), field); {
		case field.Message() != nil && field.Cardinality() == protoreflect.Repeated:
		case field.Message() == nil || l.isMoney() || field.Message().ParentFile().Package() == "google.protobuf":
			all = append(all, l)
		case len(l) < maxDepth:
			all = append(all, leaves(field.Message(), l)...)
		}
	}
	return all
}

func (l leaf) last() protoreflect.FieldDescriptor { return l[len(l)-1] }

func (l leaf) isMoney() bool {
	return l.last().Message() != nil && l.last().Message().FullName() == proto.MessageName(&pb.Money{})
}

func (l leaf) isOutput() bool {
	return slices.ContainsFunc(l, func(f protoreflect.FieldDescriptor) bool { return process.Marked(f, pb.E_Found) })
}

func (l leaf) join(name func(protoreflect.FieldDescriptor) string, separator string) string {
	names := make([]string, len(l))
	for i, field := range l {
		names[i] = name(field)
	}
	return strings.Join(names, separator)
}

func (l leaf) path() string { return l.join(protoreflect.FieldDescriptor.JSONName, ".") }

func (l leaf) words(separator string) string {
	return strings.ReplaceAll(l.join(protoreflect.FieldDescriptor.TextName, "_"), "_", separator)
}

func (l leaf) label() string {
	words := l.words(" ")
	return strings.ToUpper(words[:1]) + words[1:]
}

// holder is the message, within a kind's, that has the last field.
func (l leaf) holder(m protoreflect.Message) protoreflect.Message {
	for _, field := range l[:len(l)-1] {
		m = m.Get(field).Message()
	}
	return m
}

// text is empty for a field that is not set.
func (l leaf) text(m protoreflect.Message) string {
	if m = l.holder(m); !m.Has(l.last()) {
		return ""
	}
	return valueText(l.last(), m.Get(l.last()))
}

func valueText(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch v := value.Interface().(type) {
	case protoreflect.List:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = valueText(field, v.Get(i))
		}
		return strings.Join(items, ", ")
	case protoreflect.EnumNumber:
		if named := field.Enum().Values().ByNumber(v); named != nil {
			return string(named.Name())
		}
	case protoreflect.Message:
		switch m := v.Interface().(type) {
		case *pb.Money:
			return display.Amount(m)
		case *durationpb.Duration:
			return m.AsDuration().String()
		default:
			return strings.Trim(protojson.MarshalOptions{}.Format(m), `"`)
		}
	}
	return value.String()
}

// fields are those of a form. A kind that pays does so from its field "account".
func (l leaf) fields(pays bool) []process.Field {
	f := process.Field{Path: "custom." + l.path(), Label: l.label(), Flag: l.words("-"), Usage: "the " + l.words(" ")}
	switch field := l.last(); {
	case l.isMoney():
		currency := process.Field{Path: f.Path + ".currency", Label: f.Label + " currency", Half: true, Flag: f.Flag + "-currency", Usage: "its currency"}
		if f.Path, f.Type, f.Half = f.Path+".value", process.Decimal, true; pays {
			currency.Hint, currency.Usage = "Empty is the account's.", "its currency (default the account's)"
		}
		return []process.Field{f, currency}
	case pays && l.path() == "account":
		f.Type, f.Required = process.OwnAccount, true
	case field.Kind() == protoreflect.BoolKind:
		f.Type = process.Checkbox
	case field.Enum() != nil:
		f.Options = []process.Option{{}}
		for i := 1; i < field.Enum().Values().Len(); i++ {
			name := string(field.Enum().Values().Get(i).Name())
			f.Options = append(f.Options, process.Option{Value: name, Text: name})
		}
	case field.Message() != nil && field.Message().Name() == "Duration":
		f.Hint, f.Usage = "Such as 24h.", "a length of time, such as 24h"
	}
	return []process.Field{f}
}
