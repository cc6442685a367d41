package protoform

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Typed is what a person has given for a field of a form. A field that is a list may be given many times.
type Typed struct {
	process.Field
	Values []string
	// Cells are for a field that has Rows: each row's text, by column.
	Cells [][]string
}

// Request makes the request that a kind's filled form asks for. currencyOf gives the currency of one of the org's accounts.
func Request(kind process.Kind, typed []Typed, currencyOf func(account string) (string, error)) (*pb.StartRequest, error) {
	req, content := &pb.StartRequest{}, kind.Traits().Message.ProtoReflect().New()
	var problems process.Problems
	var account string
	for _, t := range typed {
		message, path := locatePath(req, content, t.Path)
		for _, row := range t.Cells {
			if !Blank(row) {
				problems.Check(t.Path, addRow(message, path, t.Rows.Columns, row))
			}
		}
		for _, value := range t.Values {
			switch {
			case value == "":
			case t.Read != nil:
				t.Read(content.Interface(), value)
			default:
				problems.Check(t.Path, set(message, path, value))
			}
			if t.Type == process.OwnAccount {
				account = value
			}
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	for _, amount := range amountsIn(content) {
		if amount.GetCurrency() == "" && account != "" {
			var err error
			if amount.Currency, err = currencyOf(account); err != nil {
				return nil, err
			}
		}
	}
	return req, process.SetContent(req, content.Interface())
}

// locatePath says whether a path is in the kind's message or around it, and where.
func locatePath(around proto.Message, content protoreflect.Message, path string) (protoreflect.Message, string) {
	if _, within, ok := strings.Cut(path, "."); ok {
		return content, within
	}
	return around.ProtoReflect(), path
}

// Blank reports whether a row is one that a request leaves out.
func Blank(row []string) bool { return strings.Join(row, "") == "" }

// addRow adds an item to the list at a path, or a key and its value to the map.
func addRow(m protoreflect.Message, path string, columns []process.Field, row []string) error {
	name, rest, deeper := strings.Cut(path, ".")
	switch field := Field(m.Descriptor(), name); {
	case deeper:
		return addRow(m.Mutable(field).Message(), rest, columns, row)
	case field.IsMap():
		pairs, key := m.Mutable(field).Map(), protoreflect.ValueOfString(row[0]).MapKey()
		if pairs.Has(key) {
			return fmt.Errorf("%.70q is given more than once", row[0])
		}
		pairs.Set(key, protoreflect.ValueOfString(row[1]))
	case field.Message() == nil:
		return set(m, name, row[0])
	default:
		item := m.Mutable(field).List().AppendMutable().Message()
		for i, column := range columns {
			if err := set(item, column.Path, row[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func amountsIn(m protoreflect.Message) (amounts []*pb.Money) {
	m.Range(func(_ protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if inner, ok := value.Interface().(protoreflect.Message); ok {
			if amount, ok := inner.Interface().(*pb.Money); ok {
				amounts = append(amounts, amount)
			}
			amounts = append(amounts, amountsIn(inner)...)
		}
		return true
	})
	return amounts
}

// set puts text into the field at a path. A list on the way gets a new item.
func set(m protoreflect.Message, path, text string) error {
	name, rest, deeper := strings.Cut(path, ".")
	field := Field(m.Descriptor(), name)
	switch {
	case field == nil:
		return errors.New("is not a known field")
	case deeper && field.IsList():
		return set(m.Mutable(field).List().AppendMutable().Message(), rest, text)
	case deeper:
		return set(m.Mutable(field).Message(), rest, text)
	}
	literal, err := json.Marshal(text)
	switch {
	case field.Enum() != nil:
		literal, err = json.Marshal(enumName(field.Enum(), text))
	case field.Kind() == protoreflect.BoolKind:
		literal = strconv.AppendBool(nil, text != "false")
	case field.Message() != nil && field.Message().Name() == "Duration":
		length, err := time.ParseDuration(text)
		if err != nil {
			return errors.New("must be a length of time, such as 90s or 24h")
		}
		literal = fmt.Appendf(nil, `"%.9fs"`, length.Seconds())
	}
	if field.IsList() {
		literal = fmt.Appendf(nil, "[%s]", literal)
	}
	// JSON's reader knows how to make every other type out of a string.
	one := m.New().Interface()
	if err != nil || protojson.Unmarshal(fmt.Appendf(nil, `{%q:%s}`, name, literal), one) != nil {
		return errors.New(Expected(field))
	}
	proto.Merge(m.Interface(), one)
	return nil
}

// enumName adds the prefix that all of an enum's values have, which people leave out.
func enumName(enum protoreflect.EnumDescriptor, text string) protoreflect.Name {
	prefix := strings.TrimSuffix(string(enum.Values().Get(0).Name()), "UNSPECIFIED")
	return protoreflect.Name(prefix + strings.TrimPrefix(strings.ToUpper(strings.ReplaceAll(text, "-", "_")), prefix))
}

// Sibling is the path of another field of the same message.
func Sibling(path, name string) string { return path[:strings.LastIndex(path, ".")+1] + name }

// Uploaded is what a stored file fills in: its field, and the sibling "name".
func Uploaded(field process.Field, hash, name string) []Typed {
	return []Typed{{Field: field, Values: []string{hash}}, {Field: process.Field{Path: Sibling(field.Path, "name")}, Values: []string{name}}}
}
