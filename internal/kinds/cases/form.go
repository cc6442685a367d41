package cases

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	title := process.Field{Path: "case.title", Label: "Title", Required: true, Flag: "title", Usage: "what it is about"}
	// Without any of these, it would be an investigation.
	correction := process.CorrectionFields("case.correction")
	for i := range correction {
		correction[i].Required = true
	}
	return []process.Form{{
		Name: "case", Title: "Open a case", Submit: "Open case", Prefix: "case", Role: process.Compliance,
		About: "An investigation ends with the account cleared or frozen.",
		Short: "Open a case on an account, or propose a correction",
		Example: `  sluice start case review-1 --title "Many small payments" --account eur
  sluice start case fee-1 --title "Bank fee" --from platform/capital-eur --to platform/suspense-eur --amount 0.01 --currency EUR`,
		Fields: []process.Field{
			title,
			{Path: "org", Label: "Organisation", Required: true, Half: true},
			{Path: "case.account", Label: "Account id", Required: true, Half: true, Flag: "account", Usage: "the account in question"},
			{Path: "case.unfreeze", Label: "Unfreeze the account if this case is cleared", Type: process.Checkbox, Flag: "unfreeze", Usage: "clearing the case unfreezes the account"},
		},
	}, {
		Name: "correction", Title: "Propose a correction", Submit: "Propose correction", Prefix: "fix", Role: process.Operator,
		About:  "Nothing is booked until a second operator approves it.",
		Fields: append([]process.Field{title}, correction...), Preview: previewCorrection,
	}}
}

func previewCorrection(s *pb.Status, _ *pb.LimitsInForce) process.Preview {
	return process.Preview{
		Summary: display.Correction(s.GetCase().GetCorrection()), Facts: process.Facts{{Label: "Title", Value: s.GetCase().GetTitle()}},
		Follows: "A second operator must approve it. Until then nothing is booked.",
	}
}
