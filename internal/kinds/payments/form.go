package payments

import (
	"slices"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Forms implements process.Kind.
func (Kind) Forms() []process.Form {
	return []process.Form{{
		Name: "payment", Title: "New payment", Submit: "Send payment", Prefix: "pay", Role: process.Maker,
		About:   "Nothing is sent until you have seen a review, and confirmed it.",
		Short:   "Pay a beneficiary",
		Example: `  sluice start payment inv-1042 --account eur --amount 125.50 --to "Ada Tiles GmbH" --iban DE89370400440532013000`,
		Fields:  fields, Preview: preview,
	}}
}

var fields = slices.Concat(
	[]process.Field{
		{Path: "payment.account", Label: "From account", Type: process.OwnAccount, Required: true, Flag: "account", Usage: "the account to pay from"},
		{Path: "payment.amount.value", Label: "Amount", Hint: "In the account's currency, such as 1,250.50.", Type: process.Decimal, Required: true,
			Flag: "amount", Usage: "a decimal such as 125.50"},
		{Path: "payment.amount.currency", Flag: "currency", Usage: "the currency (default the account's)"},
		{Path: "payment.beneficiary.name", Label: "Beneficiary name", Flag: "to", Usage: "the beneficiary's name"},
		{Path: "payment.beneficiary.iban", Label: "IBAN", Hint: "If there is none, open “Without an IBAN” below.",
			Flag: "iban", Usage: "the beneficiary's IBAN"},
	},
	process.Folded("Without an IBAN", []process.Field{
		{Path: "payment.beneficiary.routingNumber", Label: "Routing number", Half: true, Flag: "routing-number", Usage: "a US routing number, in place of an IBAN"},
		{Path: "payment.beneficiary.accountNumber", Label: "Account number", Half: true, Flag: "account-number", Usage: "a US or UK account number, in place of an IBAN"},
		{Path: "payment.beneficiary.sortCode", Label: "Sort code", Half: true, Flag: "sort-code", Usage: "a UK sort code, in place of an IBAN"},
		{Path: "payment.beneficiary.accountType", Label: "US account type", Half: true, Flag: "account-type", Usage: "checking (the default) or savings",
			Options: []process.Option{{Text: "Checking, or not a US account"}, {Value: "savings", Text: "Savings"}}},
		{Path: "payment.beneficiary.account", Label: "Or one of your own accounts", Hint: "Such a transfer needs no name and no bank details.", Type: process.OtherAccount,
			Flag: "to-account", Usage: "another of the org's accounts, in place of a name and bank details"},
	}...),
	[]process.Field{
		{Path: "payment.memo", Label: "Memo", Hint: "Goes to the bank with the payment.", Flag: "memo", Usage: "text for the beneficiary"},
		{Path: "payment.executeOn", Label: "Pay on", Hint: "Such as 2027-01-28. Leave it empty for the earliest day.",
			Flag: "execute-on", Usage: "the day on which the bank is to pay, such as 2027-01-28 (default the earliest)"},
		{Path: "payment.requireApproval", Label: "Ask for approval, even below the threshold", Type: process.Checkbox,
			Flag: "require-approval", Usage: "ask for approval whatever the amount"},
	},
	process.Folded("BIC and address", []process.Field{
		{Path: "payment.beneficiary.bic", Label: "BIC", Flag: "bic", Usage: "the BIC of the beneficiary's bank"},
		{Path: "payment.beneficiary.address.street", Label: "Street", Half: true, Flag: "street", Usage: "the beneficiary's street"},
		{Path: "payment.beneficiary.address.building", Label: "Building", Half: true, Flag: "building", Usage: "the building's number"},
		{Path: "payment.beneficiary.address.postalCode", Label: "Postal code", Half: true, Flag: "postal-code", Usage: "the postal code"},
		{Path: "payment.beneficiary.address.town", Label: "Town", Half: true, Flag: "town", Usage: "the town"},
		{Path: "payment.beneficiary.address.region", Label: "Region", Half: true, Flag: "region", Usage: "the state or region"},
		{Path: "payment.beneficiary.address.country", Label: "Country", Hint: "Two letters, such as CH.", Half: true, Flag: "country", Usage: "the country, such as CH"},
	}...),
	process.Folded("Reference, purpose, scheme and deadline", []process.Field{
		{Path: "payment.creditorReference", Label: "Creditor's reference", Hint: "Begins with RF.", Flag: "creditor-reference", Usage: "the payee's RF reference"},
		{Path: "payment.purpose", Label: "Purpose", Hint: "Such as SALA for a salary.", Flag: "purpose", Usage: "an ISO 20022 purpose code, such as SALA"},
		process.SchemeField("payment.scheme"),
		{Path: "payment.approvalTimeout", Label: "Approve within", Hint: "A shorter deadline for approval, such as 1h.",
			Flag: "approval-timeout", Usage: "a shorter deadline for approval, such as 1h"},
	}...),
)
