// Package search turns records and queries into terms, and packs the terms of many records into pages. It does no I/O.
//
// Terms are stored. A change to them needs a migration that empties the index and asks for its backfill.
package search

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Hit names a record.
type Hit struct {
	Position  process.Position
	Reference process.Reference
}

// Document is a record as the index knows it. A term is a word, or else a sign and a value. None has a space.
type Document struct {
	Hit
	Terms []string
}

// Describe makes a record's document, with more terms that it has from its batch.
func Describe(s *pb.Status, inherited []string) Document {
	sought := process.KindOf(s).Sought(s)
	terms := append(make([]string, 0, 24), scopeTerm(process.KeyOf(s).Org, process.KeyOf(s).Hidden), kindTerm(s.GetKind()))
	for _, text := range append(sought.Texts, s.GetId(), s.GetInBatch().GetId(), s.GetReference()) {
		if found := words(text); len(found) > 1 {
			terms = append(append(terms, found...), joined(found)...)
		} else {
			terms = append(terms, found...)
		}
	}
	for _, account := range sought.Accounts {
		if account != "" {
			terms = append(terms, accountTerm(account))
		}
	}
	if amount, ok := amountTerm(sought.Amount.GetValue()); ok {
		terms = append(terms, amount)
	}
	terms = append(append(terms, inherited...), MetadataTerms(s.GetMetadata())...)
	slices.Sort(terms)
	return Document{Hit{process.PositionOf(s), process.ReferenceOf(s)}, slices.Compact(terms)}
}

// MetadataTerms are short whatever their values, so a million items can have their batch's.
func MetadataTerms(metadata map[string]string) (terms []string) {
	for key, value := range metadata {
		terms = append(terms, "="+digest(key+"="+value))
	}
	return terms
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

func scopeTerm(org process.Org, hidden bool) string {
	if hidden {
		return "!" + string(org) + "/hidden"
	}
	return "!" + string(org) + "/"
}

func kindTerm(kind pb.Kind) string { return "#" + strconv.Itoa(int(kind)) }

func accountTerm(id string) string { return "@" + digest(id) }

const wholeDigits, fractionDigits = 18, 4

// amountTerm sorts as its amount does.
func amountTerm(decimal string) (string, bool) {
	whole, fraction, _ := strings.Cut(decimal, ".")
	if whole == "" || len(whole) > wholeDigits || len(fraction) > fractionDigits || strings.Trim(whole+fraction, "0123456789") != "" {
		return "", false
	}
	return "$" + strings.Repeat("0", wholeDigits-len(whole)) + whole + fraction + strings.Repeat("0", fractionDigits-len(fraction)), true
}

// Lines is the form in which documents wait to be packed. Each term follows a space.
func Lines(documents []Document) string {
	var text strings.Builder
	for _, d := range documents {
		text.WriteString(string(d.Position) + " " + string(d.Reference))
		for _, term := range d.Terms {
			text.WriteByte(' ')
			text.WriteString(term)
		}
		text.WriteByte('\n')
	}
	return text.String()
}

// ReadLines is the inverse of Lines.
func ReadLines(text string) (documents []Document) {
	for line := range strings.SplitSeq(text, "\n") {
		if fields := strings.Split(line, " "); len(fields) > 1 {
			documents = append(documents, Document{Hit{process.Position(fields[0]), process.Reference(fields[1])}, fields[2:]})
		}
	}
	return documents
}
