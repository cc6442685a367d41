package console

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/process"
)

// filters are the fields of an address that narrow a list.
type filters struct {
	Fields []field
	// Refused is set if any has an error.
	Refused bool
}

func (v *visit) filters(fields []field) filters {
	for i := range fields {
		fields[i].Value = v.asked(fields[i].Name)
	}
	return filters{Fields: fields}
}

// mark puts each of an error's complaints beside its field. It returns the error if one has none.
func (f *filters) mark(err error) error {
	if err == nil {
		return nil
	}
	err = asRefusal(err)
	complaints := explain(err).Fields
	for path, text := range complaints {
		name, _, _ := strings.Cut(path, "[")
		i := slices.IndexFunc(f.Fields, func(f field) bool { return f.Name == name })
		if i < 0 {
			return err
		}
		f.Fields[i].Error, f.Refused = sentence(text), true
	}
	if len(complaints) == 0 {
		return err
	}
	return nil
}

func (f filters) code() int {
	if f.Refused {
		return http.StatusUnprocessableEntity
	}
	return 0
}

func dayFields() []field {
	return []field{{Name: "from", Label: "First day", Hint: "Such as 2027-01-28."}, {Name: "to", Label: "Last day"}}
}

// days reads dayFields. One that is left out is the zero time.
func (v *visit) days(problems *process.Problems) (first, last time.Time) {
	day := func(name string) time.Time {
		t, err := time.Parse(time.DateOnly, v.asked(name))
		if err != nil && v.asked(name) != "" {
			problems.Add(name, "%.40q is not a day such as 2027-01-28", v.asked(name))
		}
		return t
	}
	if first, last = day("from"), day("to"); !last.IsZero() && last.Before(first) {
		problems.Add("to", "is before the first day")
	}
	return first, last
}
