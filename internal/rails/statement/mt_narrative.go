package statement

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// Text is cut wherever these widths end, so only a shorter piece ends in a real break.
const (
	narrativeWidth = 65
	subfieldWidth  = 27
)

var (
	subfieldStart = regexp.MustCompile(`^(\d{3,4})? ?([?~<>^])\d\d`)
	sepaKeyword   = regexp.MustCompile(`(EREF|KREF|MREF|CRED|DEBT|SVWZ|ABWA|ABWE|COAM|OAMT|IBAN|BIC|PURP|MTLG)[+:]`)
	codeWord      = regexp.MustCompile(`/(EREF|PREF|IREF|MARF|CSID|CNTP|REMI|PURP|ULTC|ULTD|RTRN|TRTP|IBAN|BBAN|BIC|NAME|` +
		`ORDP|BENM|ADDR|ISDT|ACCW|OCMT|CHGS|EXCH|SVCL|TRCD|CDTRREF|CDTRREFTP|ROC|ID)/`)
	returnCode = regexp.MustCompile(`^[A-Z]{2}\d\d\b`)
	// returnBusinessCodes are the German banks' codes for returned SEPA transfers and direct debits.
	returnBusinessCodes = []string{"108", "109", "159", "181", "184"}
)

// parseNarrative reads :86:, which has numbered subfields, code words between slashes, or free text.
func parseNarrative(lines []string) Detail {
	joined := strings.TrimSpace(strings.Join(lines, ""))
	if start := subfieldStart.FindStringSubmatch(joined); start != nil {
		d := parseSubfields(strings.Split(joined, start[2])[1:], start[2])
		d.Reversal = slices.Contains(returnBusinessCodes, start[1])
		return d
	}
	if codeWord.MatchString(joined) {
		d := parseCodeWords(joined)
		d.Text = cmp.Or(d.Text, table.OneLine(joined))
		return d
	}
	return parseRemittance(unwrap(lines, narrativeWidth))
}

func parseSubfields(pieces []string, separator string) Detail {
	var posting, remittance, name, other []string
	into := &other
	for _, piece := range pieces {
		if len(piece) < 2 || !table.AllDigits(piece[:2]) {
			*into = append(*into, separator+piece)
			continue
		}
		switch n := number(piece[:2]); {
		case n == 0:
			into = &posting
		case n >= 20 && n <= 29, n >= 60 && n <= 65:
			into = &remittance
		case n == 32, n == 33:
			into = &name
		default:
			into = &other
		}
		*into = append(*into, piece[2:])
	}
	d := parseRemittance(unwrap(remittance, subfieldWidth))
	d.Counterparty, d.Text = table.OneLine(unwrap(name, subfieldWidth)), cmp.Or(d.Text, table.OneLine(posting...))
	return d
}

func parseRemittance(text string) Detail {
	values := keyed(sepaKeyword, text)
	endToEnd, _, _ := strings.Cut(strings.TrimSpace(values["EREF"]), "\n")
	return Detail{Reference: reference(endToEnd), Text: table.OneLine(cmp.Or(values["SVWZ"], text))}
}

func parseCodeWords(text string) Detail {
	values := keyed(codeWord, text)
	name := values["NAME"]
	if party := strings.Split(values["CNTP"], "/"); len(party) > 2 { // account, BIC, name and town
		name = party[2]
	}
	why, returned := values["RTRN"]
	return Detail{
		Reference:    reference(strings.TrimRight(cmp.Or(values["EREF"], values["ROC"]), "/ ")),
		Counterparty: table.OneLine(strings.TrimRight(name, "/")),
		Text:         table.OneLine(strings.Trim(strings.TrimPrefix(values["REMI"], "USTD/"), "/")),
		Reversal:     returned,
		ReturnCode:   returnCode.FindString(why),
	}
}

// keyed gives the text between each keyword and the next. Of a repeated keyword, the first counts.
func keyed(keyword *regexp.Regexp, text string) map[string]string {
	values, end := map[string]string{}, len(text)
	for _, at := range slices.Backward(keyword.FindAllStringSubmatchIndex(text, -1)) {
		values[text[at[2]:at[3]]] = text[at[1]:end]
		end = at[0]
	}
	return values
}

// unwrap joins pieces, with a newline after those that do not fill the width.
func unwrap(pieces []string, width int) string {
	var text strings.Builder
	for _, piece := range pieces {
		text.WriteString(piece)
		if utf8.RuneCountInString(piece) < width {
			text.WriteByte('\n')
		}
	}
	return text.String()
}
