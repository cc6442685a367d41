package process

import "google.golang.org/protobuf/proto"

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
	// Read, if set, puts what was typed into the kind's message, where Path alone cannot say how.
	Read func(message proto.Message, typed string)
}

// FieldType says how a field is filled in. The zero one is a line of text.
type FieldType string

// The types of field.
const (
	TextArea FieldType = "textarea"
	Checkbox FieldType = "checkbox"
	Decimal  FieldType = "decimal"
	// File is uploaded. The field gets its hash, and its sibling "name" the file's name.
	File FieldType = "file"
	// OwnAccount is one of the org's accounts. An amount with no currency is in this one's.
	OwnAccount FieldType = "account"
)

// Option is one of a field's choices.
type Option struct{ Value, Text string }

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
