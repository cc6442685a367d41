package process

import "encoding/json"

// Party is one side of a process, as screening sees it.
type Party struct {
	// Account is the bank account that is paid, in one spelling. It is empty for anyone but a payee.
	Account string `json:",omitempty"`
	Texts   []Screenable
}

// UnmarshalJSON also reads a bare name, which is what the release's steps were given.
func (p *Party) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) == nil {
		*p = Party{Texts: []Screenable{{Field: "name", Sort: Name, Text: name}}}
		return nil
	}
	type plain Party
	return json.Unmarshal(data, (*plain)(p))
}

// Add adds a text, unless there is nothing in it to screen.
func (p *Party) Add(t Screenable) {
	if IsName(t.Text) {
		p.Texts = append(p.Texts, t)
	}
}

// Screenable is one text of a party's.
type Screenable struct {
	// Field is where it stands in the kind's message, as JSON spells it.
	Field string
	Sort  TextSort
	Text  string
	// Country and BirthDate go with a name, where they are known.
	Country   string `json:",omitempty"`
	BirthDate string `json:",omitempty"`
}

// TextSort says how a text is screened.
type TextSort string

// The sorts of text.
const (
	// Name is a name, and perhaps more around it.
	Name TextSort = "name"
	// Prose may mention a name, as a memo or a street does.
	Prose TextSort = "prose"
	// Country is an ISO 3166 code.
	Country TextSort = "country"
)
