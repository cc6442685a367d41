package pain001

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/scheme"
)

// maxText is the schemas' limit on a text, in characters.
const maxText = 140

// notProvided is ISO 20022's word for what is required, and not known.
const notProvided = "NOTPROVIDED"

// profile is how a block asks for a scheme. docs/iso20022.md has the sources.
type profile struct {
	serviceLevel, instrument, charges string
	maxName                           int
}

var profiles = map[scheme.Name]profile{
	scheme.SEPA:          {serviceLevel: "SEPA", charges: "SLEV", maxName: scheme.MaxSEPAName},
	scheme.SEPAInstant:   {serviceLevel: "SEPA", instrument: "INST", charges: "SLEV", maxName: scheme.MaxSEPAName},
	scheme.ACH:           {serviceLevel: "NURG"},
	scheme.Wire:          {serviceLevel: "URGP", charges: "SHAR"},
	scheme.UK:            {serviceLevel: "URNS", charges: "SHAR"},
	scheme.International: {serviceLevel: "NURG", charges: "SHAR"},
}

// categories are the purposes that are category purposes too, without those that would have a bank choose another route.
var categories = strings.Fields("BONU DIVI GOVT INTE LOAN PENS SALA SSBE SUPP TAXS TRAD VATX WHLD")

// style is how one block is written.
type style struct {
	config.Files
	profile
	category string
}

func styleOf(c config.Files, t rail.Transfer) style {
	s := style{Files: c, profile: profiles[t.Scheme]}
	s.maxName = cmp.Or(s.maxName, maxText)
	if slices.Contains(categories, t.Purpose) {
		s.category = t.Purpose
	}
	switch {
	case t.Scheme == scheme.ACH:
		s.instrument, _ = scheme.ACHClass(t.Purpose)
	case t.Scheme == scheme.International && (c.Debtor.RoutingNumber != "" || bank.CountryOfBIC(c.Debtor.BIC) == "US"):
		// To a US bank, NURG means ACH.
		s.serviceLevel = "URGP"
	}
	return s
}

func (s style) spell(text string) string { return s.Letters().Spell(process.Tidy(text, len(text))) }

// text cuts only what a payment was started with before Start checked lengths.
func (s style) text(text string, limit int) string {
	return strings.TrimSpace(process.Tidy(s.spell(text), limit))
}

// name is never empty, though some scripts have no Latin spelling.
func (s style) name(name string) string { return cmp.Or(s.text(name, s.maxName), notProvided) }

// payer shows where a name is cut. It is no reason to refuse a payment: customers cannot shorten their own.
func (s style) payer(name string) string {
	const more = "..."
	if utf8.RuneCountInString(s.spell(name)) > s.maxName {
		return s.text(name, s.maxName-len(more)) + more
	}
	return s.text(name, s.maxName)
}
