package console

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

// read takes the form's fields out of a post or a query.
func (s starter) read(values url.Values) (typed []protoform.Typed) {
	text := func(name string) string { return strings.TrimSpace(values.Get(name)) }
	for _, f := range s.Fields {
		switch {
		case f.Rows != nil:
			typed = append(typed, protoform.Typed{Field: f, Cells: cellsOf(f, values)})
		case f.Type == process.File:
			typed = append(typed, protoform.Uploaded(f, text(f.Path), text(fileNameOf(f.Path)))...)
		default:
			typed = append(typed, protoform.Typed{Field: f, Values: []string{text(f.Path)}})
		}
	}
	return typed
}

// valuesOf is read in reverse. It leaves out what is empty.
func valuesOf(typed []protoform.Typed) url.Values {
	values := url.Values{}
	put := func(name, text string) {
		if text != "" {
			values.Set(name, strings.ToValidUTF8(text, "\uFFFD"))
		}
	}
	for _, t := range typed {
		put(t.Path, cmp.Or(t.Values...))
		for i, row := range t.Cells {
			for j, column := range t.Rows.Columns {
				put(cellName(t.Field, i, column), row[j])
			}
		}
	}
	return values
}

// asking is a filled form that is right, as far as the console can tell.
type asking struct {
	request *pb.StartRequest
	// checked is the request in its normal form.
	checked *pb.Status
	// account is the one that pays, if any.
	account *pb.Account
}

// ask checks a draft by the rules that the API uses, and says all that is wrong with it at once.
func (v *visit) ask(s starter, d draft) (a asking, err error) {
	if a.account, err = v.ownAccount(s.payingAccount(d.Typed)); err != nil {
		return a, err
	}
	typed := s.read(d.Typed)
	found := checkTyped(typed, d.Typed, a.account.GetCurrency())
	a.request, err = protoform.Request(s.kind, typed, func(string) (string, error) { return a.account.GetCurrency(), nil })
	if err == nil {
		a.request.Org, a.request.Id = cmp.Or(a.request.GetOrg(), string(v.Caller.Org)), d.ID
		if a.checked, err = process.Asked(a.request, v.Caller); err == nil {
			err = process.Check(a.checked)
		}
	}
	more, ok := errors.AsType[process.Problems](err)
	if err != nil && !ok {
		return a, err
	}
	for _, p := range more {
		if !slices.ContainsFunc(found, func(said process.Problem) bool { return said.Field == p.Field }) {
			found = append(found, p)
		}
	}
	return a, asRefusal(found.Err())
}

// checkTyped finds what is missing, and makes each amount plain. Its currency is the one beside it, or else the account's.
func checkTyped(typed []protoform.Typed, values url.Values, currency string) (found process.Problems) {
	for _, t := range typed {
		switch text := cmp.Or(t.Values...); {
		case t.Required && text == "":
			found.Add(t.Path, "is required")
		case t.Type == process.Decimal, t.Type == process.DecimalOrWord && strings.ContainsFunc(text, unicode.IsDigit):
			if plain, err := plainAmount(text, cmp.Or(values.Get(protoform.Sibling(t.Path, "currency")), currency)); found.Check(t.Path, err) {
				t.Values[0] = plain
			}
		}
	}
	return found
}

// ownAccount is nil for an empty id.
func (v *visit) ownAccount(id string) (*pb.Account, error) {
	if id == "" {
		return nil, nil
	}
	res, err := v.accounts.GetAccount(v.ctx, &pb.GetAccountRequest{Org: string(v.Caller.Org), Id: id})
	if status.Code(err) == codes.NotFound {
		err = status.Errorf(codes.InvalidArgument, "you have no account %q", id)
	}
	return res.GetAccount(), err
}
