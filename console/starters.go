package console

import (
	"net/url"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// starter is a form that starts a process.
type starter struct {
	process.Form
	kind process.Kind
}

// starterNamed prefers a kind from outside to a newer one of Sluice's with the same name.
func starterNamed(name string) (starter, bool) {
	for _, kind := range slices.Backward(process.Kinds()) {
		for _, form := range kind.Forms() {
			if form.Name == name {
				return starter{form, kind}, true
			}
		}
	}
	return starter{}, false
}

// formsOf names the forms of the kinds that fit.
func formsOf(fits func(process.Traits) bool) (names []string) {
	for _, kind := range process.Kinds() {
		for _, form := range kind.Forms() {
			if fits(kind.Traits()) {
				names = append(names, form.Name)
			}
		}
	}
	return names
}

func (s starter) uploads() bool {
	return slices.ContainsFunc(s.Fields, func(f process.Field) bool { return f.Type == process.File })
}

// allows reports whether a caller has the role for the form.
func (s starter) allows(c process.Caller) bool {
	traits := s.kind.Traits()
	return c.Is(s.Role) || traits.TwoSided && c.MayStart(&pb.Status{Kind: traits.Enum})
}

// starter is this page's form, with the fields that its user is shown. Only staff choose an org.
func (v *visit) starter() (starter, error) {
	s, ok := starterNamed(v.r.PathValue("form"))
	switch {
	case !ok:
		return s, errNoPage
	case !s.allows(v.Caller):
		return s, status.Errorf(codes.PermissionDenied, "this needs the role %s", s.Role)
	}
	s.Fields = slices.DeleteFunc(append(slices.Clone(s.Fields), process.MetadataField()), func(f process.Field) bool {
		return f.Label == "" || f.Path == "org" && !v.Caller.IsStaff()
	})
	return s, nil
}

// Path is where the form is.
func (s starter) Path() string { return "/new/" + s.Name }

// payingAccount is empty for a form that names none of the org's accounts.
func (s starter) payingAccount(typed url.Values) string {
	for _, f := range s.Fields {
		if f.Type == process.OwnAccount {
			return typed.Get(f.Path)
		}
	}
	return ""
}
