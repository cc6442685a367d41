package console

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// field is one control. Its name is its path in the API's request, which is how an error finds it.
type field struct {
	Name, Label, Hint string
	Type              process.FieldType
	Options           []option
	Required, Half    bool
	Value, Error      string
	Fold              string
	// path is set if the request has the field under another name.
	path string
	// Columns is how many cells its row has, if it is in one.
	Columns int
	Focus   bool
	// Currencies has that of each account that is offered.
	Currencies map[string]string
	// Kept is the name of a file that has been uploaded already. Value then has its hash.
	Kept string
}

type option = process.Option

// controls leaves out what only the command line has.
func controls(fields []process.Field) (shown []field) {
	for _, f := range fields {
		if f.Label != "" {
			shown = append(shown, controlOf(f))
		}
	}
	return shown
}

func controlOf(f process.Field) field {
	return field{Name: f.Path, Label: f.Label, Hint: f.Hint, Type: f.Type, Options: f.Options, Required: f.Required, Half: f.Half, Fold: f.Fold}
}

// Unlisted reports whether a choice has a value that it does not offer. A browser would swap that for the first, with no word.
func (f field) Unlisted() bool {
	return f.Value != "" && !slices.ContainsFunc(f.Options, func(o option) bool { return o.Value == f.Value })
}

type form struct {
	// ID is made when the form is rendered, so that sending it twice does one thing.
	ID      string
	Fields  []field
	Problem *problem
}

func fill(fields []field, typed url.Values) {
	for i := range fields {
		fields[i].Value = cmp.Or(typed.Get(fields[i].Name), fields[i].Value)
	}
}

// blame puts each of an error's complaints beside its field, and the rest above the form.
func (f *form) blame(err error) {
	p := explain(err)
	var marked, rest string
	for _, path := range slices.Sorted(maps.Keys(p.Fields)) {
		if i := f.find(path); i >= 0 {
			f.Fields[i].Error, marked = sentence(p.Fields[path]), " Correct what is marked, and send it again."
		} else {
			rest += " " + sentence(display.FieldWords(path)+": "+p.Fields[path])
		}
	}
	if len(p.Fields) > 0 {
		p.Text = "Nothing was done." + marked + rest
	}
	f.Problem = &p
}

// find returns the field that a complaint is about, or -1. One about a group goes to its first field only if the whole
// group is empty, since it may be about any of them.
func (f *form) find(path string) int {
	inGroup := func(f field) bool { return strings.HasPrefix(f.Name, path+".") }
	if i := slices.IndexFunc(f.Fields, func(f field) bool { return cmp.Or(f.path, f.Name) == path }); i >= 0 {
		return i
	}
	if slices.ContainsFunc(f.Fields, func(f field) bool { return inGroup(f) && f.Value != "" }) {
		return -1
	}
	return slices.IndexFunc(f.Fields, func(f field) bool { return inGroup(f) || strings.HasPrefix(path, f.Name+"[") })
}

// fold is a run of fields. One with a title is closed, unless there is something in it to see.
type fold struct {
	Title  string
	Open   bool
	Fields []field
}

func (f form) Folds() (folds []fold) {
	for _, one := range f.Fields {
		if len(folds) == 0 || folds[len(folds)-1].Title != one.Fold {
			folds = append(folds, fold{Title: one.Fold})
		}
		last := &folds[len(folds)-1]
		last.Fields = append(last.Fields, one)
		last.Open = last.Open || one.Value != "" && one.Type != moreRows || one.Error != "" || one.Focus
	}
	return folds
}

func (f form) code() int {
	if f.Problem == nil {
		return 0
	}
	return f.Problem.Code
}

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:16]) }

func (v *visit) typed(name string) string { return strings.TrimSpace(v.r.PostFormValue(name)) }
