package console

import (
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

func (v *visit) showForm(s starter, d draft, notice string) error {
	f := form{ID: d.ID}
	for _, one := range s.Fields {
		if one.Rows != nil {
			f.Fields = append(f.Fields, rowControls(one, d.Typed, d.More == countName(one))...)
			continue
		}
		control := controlOf(one)
		if one.Type == process.File && d.Typed.Has(one.Path) {
			control.Kept, control.Required = d.Typed.Get(fileNameOf(one.Path)), false
		}
		f.Fields = append(f.Fields, control)
	}
	// With the API down, what was typed must still come back, under the same id.
	if err := v.offerAccounts(f.Fields); err != nil && (len(d.Typed) == 0 || !belongsOnForm(err)) {
		return err
	}
	fill(f.Fields, d.Typed)
	if refusal := d.refusal(); refusal != nil {
		f.blame(refusal)
	}
	submit := s.Submit
	if s.Preview != nil {
		submit = "Review"
	}
	return v.show("form", screen{Title: s.Title, Code: f.code(), Body: struct {
		Form                          form
		Action, About, Notice, Submit string
		Upload                        bool
	}{f, s.Path(), s.About, notice, submit, s.uploads()}})
}

// offerAccounts leaves a box to type in if there are too many.
func (v *visit) offerAccounts(fields []field) error {
	if !slices.ContainsFunc(fields, func(f field) bool { return f.Type == process.OwnAccount }) {
		return nil
	}
	res, err := v.accounts.ListAccounts(v.ctx, &pb.ListAccountsRequest{Org: string(v.Caller.Org), PageSize: maxChoices})
	if err != nil || res.GetNextPageToken() != "" {
		return err
	}
	var options []option
	currencies := map[string]string{}
	for _, a := range res.GetAccounts() {
		options, currencies[a.GetId()] = append(options, option{Value: a.GetId(), Text: accountLine(a)}), a.GetCurrency()
	}
	for i, f := range fields {
		switch f.Type {
		case process.OwnAccount:
			fields[i].Options, fields[i].Currencies = options, currencies
		case process.OtherAccount:
			fields[i].Options = append([]option{{Text: "None"}}, options...)
		}
	}
	return nil
}

func accountLine(a *pb.Account) string {
	name := a.GetId()
	if a.GetFrozen() {
		name += " (frozen)"
	}
	return name + " · " + display.Amount(a.GetAvailable()) + " available"
}

// showReview carries all that it shows in its own form, so what is sent is what was seen, whatever another tab does.
func (v *visit) showReview(s starter, d draft) error {
	a, err := v.ask(s, d)
	if err != nil {
		return err
	}
	var limits *pb.LimitsInForce
	var facts process.Facts
	if a.account != nil {
		facts.Add("From account", accountLine(a.account))
		if limits, err = v.limitsInForce(a.account.GetCurrency()); err != nil {
			return err
		}
	}
	preview := s.Preview(a.checked, limits)
	preview.Facts = append(facts, preview.Facts...)
	for _, pair := range cellsOf(process.MetadataField(), d.Typed) {
		if !protoform.Blank(pair) {
			preview.Facts.Add("Metadata", pair[0]+"="+pair[1])
		}
	}
	return v.show("review", screen{Title: "Review: " + strings.ToLower(s.Title), Body: struct {
		process.Preview
		ID, Action, Submit string
		Account            *pb.Account
		Typed              url.Values
	}{preview, d.ID, s.Path(), s.Submit, a.account, d.Typed}})
}

func (v *visit) limitsInForce(currency string) (*pb.LimitsInForce, error) {
	res, err := v.limits.ListLimits(v.ctx, &pb.ListLimitsRequest{Org: string(v.Caller.Org)})
	for _, limits := range res.GetLimits() {
		if limits.GetCurrency() == currency {
			return limits, nil
		}
	}
	return &pb.LimitsInForce{Currency: currency}, err
}

// showAgain fills a new form from a process that has ended. That is named by its id, or as ORG/ID.
func (v *visit) showAgain(s starter, d draft, from string) error {
	org, id, ok := strings.Cut(from, "/")
	if !ok {
		org, id = string(v.Caller.Org), from
	}
	res, err := v.processes.GetStatus(v.ctx, &pb.GetStatusRequest{Org: org, Id: id})
	if err != nil {
		return err
	}
	old, word := res.GetStatus(), s.kind.Traits().Word
	switch {
	case proto.MessageName(process.TraitsOf(old).Message) != proto.MessageName(s.kind.Traits().Message):
		return status.Errorf(codes.FailedPrecondition, "%s is no %s, so this form cannot be filled in from it", old.GetId(), word)
	case !process.Ended(old):
		return status.Errorf(codes.FailedPrecondition, "%s has not ended, and sending it again could do it twice", old.GetId())
	}
	typed, err := protoform.Recall(old, s.Fields)
	if err != nil {
		return err
	}
	d.Typed = valuesOf(typed)
	return v.showForm(s, d, "Filled in from "+old.GetId()+" ("+process.Word(old.GetState())+"). Sending this starts a new one.")
}
