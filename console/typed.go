package console

import (
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/process"
)

// typedAmount reads a field of a form or a query, such as 1.250,00, as the API's plain decimal. Its error names the field.
func (v *visit) typedAmount(name, currency string) (string, error) {
	value, err := plainAmount(v.r.FormValue(name), currency)
	if err != nil {
		return "", asRefusal(process.Invalid(name, "%s", err))
	}
	return value, nil
}

// plainAmount leaves a missing amount for the API to complain of. With no known currency, as in a search, it reads
// what fits two decimals, and leaves the rest to the API too.
func plainAmount(typed, code string) (string, error) {
	typed = strings.TrimSpace(typed)
	currency, err := money.ParseCurrency(code)
	known := err == nil
	if !known {
		currency = "EUR"
	}
	switch amount, err := table.TypedAmount(typed, currency); {
	case err == nil:
		return amount.Value(), nil
	case typed != "" && known, errors.Is(err, table.ErrAmbiguous):
		return "", err
	default:
		return typed, nil
	}
}

// asRefusal gives problems that the console has found the shape of the API's. Any other error stays as it is.
func asRefusal(err error) error {
	problems, ok := errors.AsType[process.Problems](err)
	if !ok {
		return err
	}
	bad := &errdetails.BadRequest{}
	for _, p := range problems {
		bad.FieldViolations = append(bad.FieldViolations, &errdetails.BadRequest_FieldViolation{Field: p.Field, Description: p.Text})
	}
	// WithDetails fails only for the code OK.
	s, _ := status.New(codes.InvalidArgument, problems.Error()).WithDetails(bad)
	return s.Err()
}
