package openapi

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

type schema struct {
	Ref         string             `json:"$ref,omitempty"`
	AllOf       []*schema          `json:"allOf,omitempty"`
	Type        string             `json:"type,omitempty"`
	Format      string             `json:"format,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	// Others is a schema, or whether other properties are allowed.
	Others any `json:"additionalProperties,omitempty"`
}

// direction is the suffix of a message's schema. It has one for each way, since a request may leave
// out most fields and an answer few.
type direction string

const (
	request direction = "Input"
	answer  direction = ""
)

// wellKnown are the messages that have a JSON form of their own.
var wellKnown = map[protoreflect.FullName]schema{
	"google.protobuf.Timestamp": {Type: "string", Format: "date-time"},
	"google.protobuf.Duration":  {Type: "string", Pattern: `^-?\d+(\.\d+)?s$`},
	"google.protobuf.Struct":    {Type: "object", Others: true},
	"google.protobuf.Any":       {Type: "object", Others: true, Required: []string{"@type"}, Properties: map[string]*schema{"@type": {Type: "string"}}},
}

// component refers to a named schema, and defines it if it is new.
func (d *document) component(name string, define func() *schema) *schema {
	schemas := d.Components["schemas"]
	if _, known := schemas[name]; !known {
		// A message may hold itself.
		schemas[name] = nil
		schemas[name] = define()
	}
	return &schema{Ref: "#/components/schemas/" + name}
}

func (d *document) message(m protoreflect.MessageDescriptor, way direction) *schema {
	if s, ok := wellKnown[m.FullName()]; ok {
		return &s
	}
	return d.component(nameOf(m)+string(way), func() *schema { return d.objectOf(m, fieldsOf(m, way), way) })
}

func (d *document) objectOf(m protoreflect.MessageDescriptor, fields []protoreflect.FieldDescriptor, way direction) *schema {
	s := &schema{Type: "object", Description: commentOn(m), Properties: map[string]*schema{}}
	if way == request {
		// Answers stay open, so that a client outlives a new field.
		s.Others = false
	}
	for _, field := range fields {
		property, comment := d.field(field, way), commentOn(field)
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			comment = strings.TrimSpace(fmt.Sprintf("%s One choice of %s: no other is set with it.", comment, oneof.Name()))
		}
		if property.Ref != "" && comment != "" {
			// Nothing may stand beside a reference.
			property = &schema{AllOf: []*schema{property}}
		}
		property.Description, s.Properties[field.JSONName()] = comment, property
		if d.isRequired(field, way) {
			s.Required = append(s.Required, field.JSONName())
		}
	}
	return s
}

func (d *document) isRequired(field protoreflect.FieldDescriptor, way direction) bool {
	return way == answer && !field.HasPresence() || slices.Contains(d.Required[nameOf(field.Parent())], field.JSONName())
}

// fieldsOf leaves out of a request what Sluice fills in.
func fieldsOf(m protoreflect.MessageDescriptor, way direction) (fields []protoreflect.FieldDescriptor) {
	for i := range m.Fields().Len() {
		field, found := m.Fields().Get(i), false
		for option := range field.Options().ProtoReflect().Range {
			found = found || nameOf(option) == "found"
		}
		if way == answer || !found {
			fields = append(fields, field)
		}
	}
	return fields
}

func (d *document) field(field protoreflect.FieldDescriptor, way direction) *schema {
	switch {
	case field.IsMap():
		return &schema{Type: "object", Others: d.value(field.MapValue(), way)}
	case field.IsList():
		return &schema{Type: "array", Items: d.value(field, way)}
	default:
		return d.value(field, way)
	}
}

func (d *document) value(field protoreflect.FieldDescriptor, way direction) *schema {
	switch field.Kind() {
	case protoreflect.MessageKind:
		return d.message(field.Message(), way)
	case protoreflect.EnumKind:
		return d.component(nameOf(field.Enum()), func() *schema { return enumOf(field.Enum()) })
	case protoreflect.StringKind:
		return &schema{Type: "string"}
	case protoreflect.BytesKind:
		return &schema{Type: "string", Format: "byte"}
	case protoreflect.BoolKind:
		return &schema{Type: "boolean"}
	case protoreflect.FloatKind, protoreflect.DoubleKind:
		return &schema{Type: "number"}
	case protoreflect.Int64Kind, protoreflect.Sint64Kind, protoreflect.Sfixed64Kind, protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		return &schema{Type: "string", Format: "int64", Pattern: `^-?\d+$`}
	default:
		return &schema{Type: "integer"}
	}
}

func enumOf(e protoreflect.EnumDescriptor) *schema {
	s := &schema{Type: "string", Description: commentOn(e)}
	for i := range e.Values().Len() {
		value := e.Values().Get(i)
		s.Enum = append(s.Enum, string(value.Name()))
		if comment := commentOn(value); comment != "" {
			s.Description += fmt.Sprintf("\n- %s: %s", value.Name(), comment)
		}
	}
	s.Description = strings.TrimSpace(s.Description)
	return s
}
