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
)

// field is one control. Its name is its path in the API's request, which is how an error finds it.
type field struct {
	Name, Label, Hint string
	// Type is "textarea", "checkbox", "file" or "decimal". A field with options is a select.
	Type           string
	Options        []option
	Required, Half bool
	Value, Error   string
}

type option struct{ Value, Text string }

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
	s, ok := starters[v.r.PathValue("form")]
	switch {
	case !ok:
		return s, errNoPage
	case !v.Caller.Is(s.role):
		return s, status.Errorf(codes.PermissionDenied, "this needs the role %s", s.role)
	}
	return s, nil
}

func (v *visit) blankForm() error {
	s, err := v.starter()
	if err != nil {
		return err
	}
	return v.showForm(s, newID(s.prefix), nil)
}

func (v *visit) showForm(s starter, id string, refusal error) error {
	f := form{ID: id, Fields: slices.Clone(s.fields)}
	if s.account != "" {
		// With the API down, what was typed must still come back, under the same id.
		account, err := v.accountField(s.account)
		if err != nil && refusal == nil {
			return err
		}
		f.Fields = slices.Insert(f.Fields, 0, account)
	}
	fill(f.Fields, v.r.Form)
	if refusal != nil {
		f.blame(refusal)
	}
	return v.show("form", screen{Title: s.title, Code: f.code(), Body: struct {
		Form          form
		About, Submit string
		Upload        bool
	}{f, s.about, s.submit, slices.ContainsFunc(f.Fields, func(f field) bool { return f.Type == "file" })}})
}

func (v *visit) start() error {
	s, err := v.starter()
	if err != nil {
		return err
	}
	req := &pb.StartRequest{Org: string(v.Caller.Org)}
	if err = s.build(v, req); err == nil {
		req.Id = v.typed("id")
		var res *pb.StartResponse
		if res, err = v.processes.Start(v.ctx, req); err == nil {
			return v.redirect(pathOf(res.GetStatus()))
		}
	}
	id := cmp.Or(v.typed("id"), newID(s.prefix))
	if status.Code(err) == codes.AlreadyExists {
		err = status.Errorf(codes.AlreadyExists, "this form has already started %s, with other details. Send it again only if you want a second one", id)
		id = newID(s.prefix)
	}
	if !belongsOnForm(err) {
		return err
	}
	return v.showForm(s, id, err)
}
