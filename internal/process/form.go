package process

import (
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Form is a way to ask for a process. The console draws it, and `sluice start` makes flags of it.
type Form struct {
	// Name is in the form's address. That of a kind's first form is also its command.
	Name, Title, About, Submit string
	// Prefix begins the ids that the console makes.
	Prefix string
	Role   Role
	Fields []Field
	// Short and Example are the command's help. A kind without them has no command.
	Short, Example string
	// Preview, if set, has the console show a review before it sends the form. It is given a request that has been
	// checked and not admitted, and the limits in force for the currency of the form's OwnAccount, if it has one.
	Preview func(s *pb.Status, limits *pb.LimitsInForce) Preview
}

// Preview is what a person is told before a form is sent.
type Preview struct {
	Summary string
	Facts   Facts
	// Follows says what happens once it is sent, and promises only what is known by now.
	Follows string
}

// Field is one thing to fill in.
type Field struct {
	// Path is its place in the API's request, as JSON spells it, which is also how an error finds it.
	Path string
	// Label is empty for what only the command line has, and Flag for what only the console has.
	Label, Hint string
	Flag, Usage string
	Type        FieldType
	// Options make it a choice.
	Options []Option
	// Half puts it beside its neighbour.
	Required, Half bool
	// Fold is the heading under which a field that is seldom needed is put away, with its neighbours.
	Fold string
	// Rows make it a list or a map.
	Rows *Rows
	// Read, if set, puts what was typed into the kind's message, where Path alone cannot say how.
	Read func(message proto.Message, typed string)
}

// Rows are the items of a list, or the keys and values of a map.
type Rows struct {
	// Columns have a path within the item, and a label with a place for the row's number.
	Columns []Field
	Most    int
	// More is the button that adds rows.
	More string
}

// FieldType says how a field is filled in. The zero one is a line of text.
type FieldType string

// The types of field.
const (
	TextArea FieldType = "textarea"
	Checkbox FieldType = "checkbox"
	Decimal  FieldType = "decimal"
	// DecimalOrWord is an amount for which a word may stand.
	DecimalOrWord FieldType = "decimal-or-word"
	// File is uploaded. The field gets its hash, and its sibling "name" the file's name.
	File FieldType = "file"
	// OwnAccount is one of the org's accounts. An amount with no currency is in this one's.
	OwnAccount FieldType = "account"
	// OtherAccount is one of the org's accounts too, or none.
	OtherAccount FieldType = "other-account"
)

// Option is one of a field's choices.
type Option struct{ Value, Text string }

// Folded puts fields away under a heading.
func Folded(heading string, fields ...Field) []Field {
	for i := range fields {
		fields[i].Fold = heading
	}
	return fields
}

// MetadataField is on every form of the console.
func MetadataField() Field {
	return Field{
		Path: "metadata", Label: "Metadata", Fold: "Metadata", Hint: "Notes of your own to find it by, such as an invoice's number. No bank sees them.",
		Rows: &Rows{Columns: []Field{{Path: "key", Label: "Key %d"}, {Path: "value", Label: "Value %d"}}, Most: MaxMetadataKeys, More: "More keys"},
	}
}

// CorrectionFields are those of the correction at a path.
func CorrectionFields(path string) []Field {
	return []Field{
		{Path: path + ".from", Label: "From account", Hint: "Such as platform/suspense-eur.", Half: true, Flag: "from", Usage: "the ORG/ACCOUNT that a correction takes from"},
		{Path: path + ".to", Label: "To account", Hint: "Such as demo/eur.", Half: true, Flag: "to", Usage: "the ORG/ACCOUNT that it gives to"},
		{Path: path + ".amount.value", Label: "Amount", Type: Decimal, Half: true, Flag: "amount", Usage: "its amount"},
		{Path: path + ".amount.currency", Label: "Currency", Half: true, Flag: "currency", Usage: "its currency"},
	}
}

// SchemeField is the choice of a scheme at a path.
func SchemeField(path string) Field {
	return Field{Path: path, Label: "Scheme", Flag: "scheme", Usage: "sepa, sepa-instant, ach, wire, uk or international (default the cheapest that fits)",
		Options: []Option{
			{Text: "The cheapest that fits"}, {Value: "sepa", Text: "SEPA"}, {Value: "sepa-instant", Text: "SEPA instant"}, {Value: "ach", Text: "ACH"},
			{Value: "wire", Text: "US wire"}, {Value: "uk", Text: "UK Faster Payments"}, {Value: "international", Text: "International"},
		}}
}
