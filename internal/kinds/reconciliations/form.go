package reconciliations

import (
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "reconciliation", Title: "Upload a statement", Submit: "Reconcile", Prefix: "rec", Role: process.Operator,
		About: "A camt, MT940, BAI2 or CSV statement, or a zip of them. The options are only for what a file leaves open.", Fields: fields,
	}}
}

var fields = slices.Concat(
	[]process.Field{{Path: "reconciliation.file", Label: "Statement file", Type: process.File, Required: true}},
	process.Folded("How to read the file", []process.Field{
		{Path: "reconciliation.options.currency", Label: "Currency", Hint: "If a CSV file names none.", Half: true},
		{Path: "reconciliation.options.account", Label: "Bank account", Hint: "If a CSV file names none.", Half: true},
		{Path: "reconciliation.options.dateOrder", Label: "Order of dates", Half: true,
			Options: []process.Option{{Text: "Detect"}, {Value: "dmy", Text: "Day first"}, {Value: "mdy", Text: "Month first"}, {Value: "ymd", Text: "Year first"}}},
		{Path: "reconciliation.options.decimal", Label: "Decimal mark", Half: true,
			Options: []process.Option{{Text: "Detect"}, {Value: ".", Text: "Point: 1,250.00"}, {Value: ",", Text: "Comma: 1.250,00"}}},
		{Path: "reconciliation.options.encoding", Label: "Encoding", Hint: "If it is not UTF-8. Such as windows-1252."},
		{Path: "reconciliation.options.columns", Label: "Columns", Hint: "For headings that Sluice does not know. With no heading, the file is read as having no such column.",
			Rows: &process.Rows{Most: len(columnRoles), More: "More columns", Columns: []process.Field{
				{Path: "role", Label: "Meaning %d", Options: columnChoices()}, {Path: "heading", Label: "Heading %d"},
			}}},
	}...),
	process.Folded("Whose bank accounts they are",
		bankAccounts("reconciliation.ownAccounts", "Ours", "Our account %d", "Accounts in the file that are the platform's. They are remembered."),
		bankAccounts("reconciliation.otherAccounts", "Not ours", "Other account %d", "Accounts that Sluice wrongly takes for the platform's. They are forgotten."),
	),
)

var columnRoles = strings.Fields("date amount debit credit direction currency reference account text counterparty status id")

func columnChoices() []process.Option {
	choices := []process.Option{{}}
	for _, role := range columnRoles {
		choices = append(choices, process.Option{Value: role, Text: "The " + role})
	}
	return choices
}

func bankAccounts(path, label, row, hint string) process.Field {
	return process.Field{Path: path, Label: label, Hint: hint, Rows: &process.Rows{
		Most: maxBankAccounts, More: "More that are " + strings.ToLower(label), Columns: []process.Field{{Path: "number", Label: row}},
	}}
}
