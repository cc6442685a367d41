package console

import (
	"cmp"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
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

// request makes what the form that was sent asks for.
func (v *visit) request(s starter) (*pb.StartRequest, error) {
	var typed []protoform.Typed
	if s.uploads() {
		var err error
		if typed, err = v.readUploads(s); err != nil {
			return nil, err
		}
	}
	for _, f := range s.Fields {
		if f.Label != "" && f.Type != process.File {
			typed = append(typed, protoform.Typed{Field: f, Values: []string{v.typed(f.Path)}})
		}
	}
	req, err := protoform.Request(s.kind, typed, v.currencyOf)
	if err != nil {
		return nil, err
	}
	req.Org, req.Id = cmp.Or(req.GetOrg(), string(v.Caller.Org)), v.typed("id")
	return req, nil
}

func (v *visit) currencyOf(account string) (string, error) {
	res, err := v.accounts.GetAccount(v.ctx, &pb.GetAccountRequest{Org: string(v.Caller.Org), Id: account})
	if status.Code(err) == codes.NotFound {
		err = status.Errorf(codes.InvalidArgument, "you have no account %q", account)
	}
	return res.GetAccount().GetCurrency(), err
}
