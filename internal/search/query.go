package search

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Limits on a query's text.
const (
	maxText  = 500
	maxWords = 20
)

// Clause is met by a record that has a term from Low to High.
type Clause struct{ Low, High string }

func exactly(term string) Clause { return Clause{term, term} }

// No text has the byte 0xFD.
func beginning(term string) Clause { return Clause{term, term + "\xfd"} }

// Stem is how every term that meets the clause begins.
func (c Clause) Stem() string { return c.Low[:shared(c.Low, c.High)] }

// Clauses must all be met. Those that are likely to be rare come first.
type Clauses []Clause

// MetBy reports whether a document meets them.
func (all Clauses) MetBy(d Document) bool {
	for _, c := range all {
		if i, _ := slices.BinarySearch(d.Terms, c.Low); i == len(d.Terms) || d.Terms[i] > c.High {
			return false
		}
	}
	return true
}

// Query is what a search asks of the parts of a record that never change.
type Query struct {
	exact, amount Clauses
	// After and Before bound the start, unless they are zero. After itself matches.
	After, Before time.Time
}

// Parse reads the filters of a request. It returns nil if the request is a plain list.
func Parse(req *pb.ListRequest) (*Query, error) {
	var problems process.Problems
	q := &Query{
		exact: textClauses(req.GetText(), &problems), amount: amountClauses(req.GetMinAmount(), req.GetMaxAmount(), &problems),
		After: moment("startedAfter", req.GetStartedAfter(), &problems), Before: moment("startedBefore", req.GetStartedBefore(), &problems),
	}
	if !q.Before.IsZero() && q.Before.Before(q.After) {
		problems.Add("startedBefore", "is earlier than startedAfter")
	}
	problems.Metadata("metadata", req.GetMetadata())
	for _, term := range MetadataTerms(req.GetMetadata()) {
		q.exact = append(q.exact, exactly(term))
	}
	if account := req.GetAccount(); account != "" && problems.Check("account", process.CheckName(account)) {
		q.exact = append(q.exact, exactly(accountTerm(account)))
	}
	if len(problems) > 0 || len(q.exact)+len(q.amount) == 0 && q.After.IsZero() && q.Before.IsZero() && !req.GetWithItems() {
		return nil, problems.Err()
	}
	return q, nil
}

// Within gives the query's clauses for an org, or for all if that is empty. What the caller may not see is left out by
// a clause too, so it does not even move a page's token.
func (q *Query) Within(org process.Org, withHidden bool, kinds []pb.Kind) Clauses {
	all := slices.Clone(q.exact)
	if len(kinds) == 1 {
		all = append(all, exactly(kindTerm(kinds[0])))
	}
	if org != "" {
		all = append(all, Clause{scopeTerm(org, false), scopeTerm(org, withHidden)})
	}
	return append(all, q.amount...)
}

// Spans reports whether a start is within the query's dates.
func (q *Query) Spans(start time.Time) bool {
	return !start.Before(q.After) && (q.Before.IsZero() || start.Before(q.Before))
}

func textClauses(text string, problems *process.Problems) (all Clauses) {
	if n := utf8.RuneCountInString(text); n > maxText {
		problems.Add("text", "has %d characters, and the limit is %d", n, maxText)
		return nil
	}
	asked := joined(words(text))
	slices.SortFunc(asked, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	if asked = slices.Compact(asked); len(asked) > maxWords {
		problems.Add("text", "has %d words, and the limit is %d", len(asked), maxWords)
	} else if len(asked) == 0 && strings.TrimSpace(text) != "" {
		problems.Add("text", "needs a letter or a digit")
	}
	for _, word := range asked {
		if begins(word) {
			all = append(all, beginning(word))
		} else {
			all = append(all, exactly(word))
		}
	}
	return all
}

func amountClauses(least, most string, problems *process.Problems) Clauses {
	if least == "" && most == "" {
		return nil
	}
	bound := func(field, typed string) string {
		term, ok := amountTerm(strings.TrimSpace(typed))
		if !ok {
			problems.Add(field, "%.30q must be an amount such as 1250.50, with no sign, currency or thousands separator", typed)
		}
		return term
	}
	highest := strings.Repeat("9", wholeDigits) + "." + strings.Repeat("9", fractionDigits)
	c := Clause{bound("minAmount", cmp.Or(least, "0")), bound("maxAmount", cmp.Or(most, highest))}
	if c.High != "" && c.High < c.Low {
		problems.Add("maxAmount", "is less than minAmount")
	}
	return Clauses{c}
}

func moment(field, typed string, problems *process.Problems) time.Time {
	if typed = strings.TrimSpace(typed); typed == "" {
		return time.Time{}
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, typed); err == nil {
			// The zero time stands for no bound.
			return cmp.Or(t, t.Add(1))
		}
	}
	problems.Add(field, "%.40q must be a date such as 2027-01-28, or a time such as 2027-01-28T09:30:00Z; in a URL, + is written %%2B", typed)
	return time.Time{}
}
