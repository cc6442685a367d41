package console

import (
	"cmp"
	"crypto/rand"
	"maps"
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func formPages() pages {
	return pages{
		"GET /new/{form}":  (*visit).blankForm,
		"POST /new/{form}": (*visit).start,
	}
}

// field is one control. Its name is its path in the API's request, which is how an error finds it.
type field struct {
	Name, Label, Hint string
	Type              process.FieldType
	Options           []option
	Required, Half    bool
	Value, Error      string
}

type option = process.Option

// controls leaves out what only the command line has.
func controls(fields []process.Field) (shown []field) {
	for _, f := range fields {
		if f.Label != "" {
			shown = append(shown, field{Name: f.Path, Label: f.Label, Hint: f.Hint, Type: f.Type, Options: f.Options, Required: f.Required, Half: f.Half})
		}
	}
	return shown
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
	if len(p.Fields) > 0 {
		p.Text = "Nothing was done. Correct what is marked, and send it again."
	}
	for _, path := range slices.Sorted(maps.Keys(p.Fields)) {
		i := slices.IndexFunc(f.Fields, func(f field) bool {
			return f.Name == path || strings.HasPrefix(f.Name, path+".") || strings.HasPrefix(path, f.Name+"[")
		})
		if i >= 0 {
			f.Fields[i].Error = sentence(p.Fields[path])
		} else {
			p.Text += " " + sentence(path+": "+p.Fields[path])
		}
	}
	f.Problem = &p
}

func (f form) code() int {
	if f.Problem == nil {
		return 0
	}
	return f.Problem.Code
}

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:16]) }

func (v *visit) typed(name string) string { return strings.TrimSpace(v.r.PostFormValue(name)) }

func (v *visit) starter() (starter, error) {
	s, ok := starterNamed(v.r.PathValue("form"))
	switch {
	case !ok:
		return s, errNoPage
	case !v.Caller.Is(s.Role):
		return s, status.Errorf(codes.PermissionDenied, "this needs the role %s", s.Role)
	}
	return s, nil
}

func (v *visit) blankForm() error {
	s, err := v.starter()
	if err != nil {
		return err
	}
	return v.showForm(s, newID(s.Prefix), nil)
}

func (v *visit) showForm(s starter, id string, refusal error) error {
	f := form{ID: id, Fields: controls(s.Fields)}
	if i := slices.IndexFunc(f.Fields, func(f field) bool { return f.Type == process.OwnAccount }); i >= 0 {
		// With the API down, what was typed must still come back, under the same id.
		var err error
		if f.Fields[i].Options, err = v.ownAccounts(); err != nil && refusal == nil {
			return err
		}
	}
	fill(f.Fields, v.r.Form)
	if refusal != nil {
		f.blame(refusal)
	}
	return v.show("form", screen{Title: s.Title, Code: f.code(), Body: struct {
		Form          form
		About, Submit string
		Upload        bool
	}{f, s.About, s.Submit, s.uploads()}})
}

func (v *visit) start() error {
	s, err := v.starter()
	if err != nil {
		return err
	}
	req, err := v.request(s)
	if err == nil {
		var res *pb.StartResponse
		if res, err = v.processes.Start(v.ctx, req); err == nil {
			return v.redirect(pathOf(res.GetStatus()))
		}
	}
	id := cmp.Or(v.typed("id"), newID(s.Prefix))
	if status.Code(err) == codes.AlreadyExists {
		err = status.Errorf(codes.AlreadyExists, "this form has already started %s, with other details. Send it again only if you want a second one", id)
		id = newID(s.Prefix)
	}
	if !belongsOnForm(err) {
		return err
	}
	return v.showForm(s, id, err)
}
