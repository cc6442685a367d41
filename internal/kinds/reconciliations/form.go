package reconciliations

import "github.com/sluice-gateway/sluice/internal/process"

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "reconciliation", Title: "Upload a statement", Submit: "Reconcile", Prefix: "rec", Role: process.Operator,
		About: "A camt, MT940, BAI2, CSV or JSON statement, or a zip of them. The options are only for what a file leaves open.",
		Fields: []process.Field{
			{Path: "reconciliation.file", Label: "Statement file", Type: process.File, Required: true},
			{Path: "reconciliation.options.currency", Label: "Currency", Half: true},
			{Path: "reconciliation.options.dateOrder", Label: "Order of dates", Half: true,
				Options: []process.Option{{Text: "Detect"}, {Value: "dmy", Text: "Day first"}, {Value: "mdy", Text: "Month first"}}},
		},
	}}
}
