package protoform

import (
	"cmp"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Recall is Request in reverse: what a person would give for a form's fields, to ask for the same as a process did.
func Recall(s *pb.Status, fields []process.Field) (typed []Typed, err error) {
	content, err := process.Content(s)
	if err != nil {
		return nil, err
	}
	for _, f := range fields {
		if f.Read != nil {
			continue
		}
		m, path := locatePath(s, content.ProtoReflect(), f.Path)
		switch {
		case f.Rows != nil:
			typed = append(typed, Typed{Field: f, Cells: rowsAt(m, path, f.Rows.Columns)})
		case f.Type == process.File:
			typed = append(typed, Uploaded(f, textAt(m, path, nil), textAt(m, Sibling(path, "name"), nil))...)
		default:
			typed = append(typed, Typed{Field: f, Values: []string{textAt(m, path, f.Options)}})
		}
	}
	return typed, nil
}

// descend finds the field at a path, and the message that has it.
func descend(m protoreflect.Message, path string) (protoreflect.Message, protoreflect.FieldDescriptor) {
	name, rest, deeper := strings.Cut(path, ".")
	field := Field(m.Descriptor(), name)
	if deeper {
		return descend(m.Get(field).Message(), rest)
	}
	return m, field
}

func rowsAt(m protoreflect.Message, path string, columns []process.Field) (rows [][]string) {
	m, field := descend(m, path)
	if field.IsMap() {
		for key, value := range m.Get(field).Map().Range {
			rows = append(rows, []string{key.String(), value.String()})
		}
		slices.SortFunc(rows, func(a, b []string) int { return cmp.Compare(a[0], b[0]) })
		return rows
	}
	for list, i := m.Get(field).List(), 0; i < list.Len(); i++ {
		var row []string
		for _, column := range columns {
			if field.Message() == nil {
				row = append(row, list.Get(i).String())
			} else {
				row = append(row, textAt(list.Get(i).Message(), column.Path, column.Options))
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// textAt is empty for a field that is not set, and for a value that is none of the choices. Of a list it gives the first.
func textAt(m protoreflect.Message, path string, choices []process.Option) string {
	m, field := descend(m, path)
	if !m.Has(field) {
		return ""
	}
	value := m.Get(field)
	if field.IsList() {
		value = value.List().Get(0)
	}
	switch v := value.Interface().(type) {
	case protoreflect.EnumNumber:
		for _, choice := range choices {
			if named := field.Enum().Values().ByName(enumName(field.Enum(), choice.Value)); named != nil && named.Number() == v {
				return choice.Value
			}
		}
		return ""
	case protoreflect.Message:
		if length, ok := v.Interface().(*durationpb.Duration); ok {
			return length.AsDuration().String()
		}
		return strings.Trim(protojson.Format(v.Interface()), `"`)
	default:
		return value.String()
	}
}
