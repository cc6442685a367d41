package screening

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sluice-gateway/sluice/internal/platform/table"
	"github.com/sluice-gateway/sluice/internal/process"
)

// nameAlone ends the key of the query that leaves out the birth date.
const nameAlone = "-name"

func queryKey(text int) string {
	if text == 0 {
		return "party"
	}
	return fmt.Sprint("party-", text+1)
}

func (r MatchRequest) add(key string, text process.Screenable) {
	// LegalEntity covers both people and companies, and a payment does not say which it pays.
	query := MatchQuery{Schema: "LegalEntity"}
	query.Properties.Name = namesIn(cmp.Or(cleaned(text.Text), text.Text), text.Sort)
	if text.BirthDate != "" {
		// The partner may rule a name out by its birth date, which is only the applicant's word.
		r.Queries[key+nameAlone] = query
		query.Schema, query.Properties.BirthDate = "Person", []string{text.BirthDate}
	}
	if text.Country != "" {
		query.Properties.Country = []string{strings.ToLower(text.Country)}
	}
	r.Queries[key] = query
}

// spacedLetters is three or more single letters, or two that stand alone. A wider gap parts two words.
var spacedLetters = regexp.MustCompile(`(?:^|\s)[\p{Lu}\p{Ll}](?: [\p{Lu}\p{Ll}]){2,}(?:$|[\s,.])|^ ?[\p{Lu}\p{Ll}] [\p{Lu}\p{Ll}]$`)

// cleaned undoes what hides a name from a machine and not from a reader.
func cleaned(text string) string {
	visible := strings.Map(func(c rune) rune {
		switch {
		case unicode.IsSpace(c):
			return ' '
		case unicode.In(c, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		return c
	}, text)
	var words []string
	for run := range strings.SplitSeq(norm.NFKC.String(visible), "  ") {
		words = append(words, spacedLetters.ReplaceAllStringFunc(run, func(letters string) string {
			return " " + strings.ReplaceAll(letters, " ", "") + " "
		}))
	}
	return table.OneLine(strings.Join(words, " "))
}

var (
	betweenNames = regexp.MustCompile(`(?i)[;:()]|\b(?:c/o|fbo|f/b/o|dba|d/b/a|t/a|aka|attn|on behalf of|care of|trading as)\b`)
	betweenWords = regexp.MustCompile(`(?i)[,;:()/"]|\S*\d\S*|\b(?:for|to|from|by|via|per|with|re|ref|payment|invoice|fbo|attn|on behalf of)\b`)
	capitalised  = regexp.MustCompile(`\p{Lu}[\pL'’-]+(?: (?:\p{Ll}{2,3}[ -])?\p{Lu}[\pL'’-]+)+`)
)

// namesIn is a text and the parts of it that may be a name, since yente compares whole names and does not search a sentence.
func namesIn(text string, sort process.TextSort) []string {
	parts := betweenNames.Split(text, -1)
	if sort == process.Prose {
		parts = append(betweenWords.Split(text, -1), capitalised.FindAllString(text, -1)...)
	}
	found := []string{text}
	for _, part := range parts {
		if part = strings.Trim(part, " .,-"); strings.Contains(part, " ") && !slices.Contains(found, part) {
			found = append(found, part)
		}
	}
	return found
}
