package display

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ForScreen copies a status without its files' hashes, and with Sluice's own messages made Plain. What people typed stays as it is.
func ForScreen(s *pb.Status) *pb.Status {
	s = proto.CloneOf(s)
	if b := s.GetBatch(); b != nil {
		b.File, b.Problem = "", Plain(b.GetProblem())
	}
	if r := s.GetReconciliation(); r != nil {
		r.File, r.Problem = "", Plain(r.GetProblem())
	}
	for _, d := range s.GetDecisions() {
		if refusal := d.GetRefusal(); refusal != nil {
			refusal.Message = Plain(refusal.GetMessage())
		}
	}
	return s
}

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	// jargon also matches what is quoted, which is the user's, so as to pass over it.
	jargon = regexp.MustCompile(quoted + `|\B--[a-z][a-z-]+(?: (?:` + quoted + `|\w+=\w*|[a-z]+-\d+))?|\bat \d{4}-[\d-]+T[\d:]+Z` +
		`|(?:is over the limit of \d+ bytes|has \d+ bytes, and the limit is \d+)|must be the SHA-256[a-z ]+|\b[A-Za-z]\w*(?:\[\d+\]|\.[a-z]\w*)*`)
	hump = regexp.MustCompile(`[A-Z]`)
)

// Plain rewords one of Sluice's messages for someone who knows neither the API nor the command line.
func Plain(message string) string {
	return jargon.ReplaceAllStringFunc(message, func(found string) string {
		at, err := time.Parse("at "+time.RFC3339, found)
		switch {
		case err == nil:
			return at.Format("at 15:04:05 UTC on 2 Jan 2006")
		case strings.HasPrefix(found, `"`):
			return found
		case strings.HasPrefix(found, "--"):
			return optionWords(found)
		case strings.Contains(found, " bytes"):
			return "is too large"
		case strings.Contains(found, "SHA-256"):
			return "is required: choose a file"
		case isField(found):
			return FieldWords(found)
		}
		if words, ok := apiNames().values[found]; ok {
			return words
		}
		return found
	})
}

// FieldWords makes "beneficiary routing number" of "payment.beneficiary.routingNumber". It keeps the last two names of a path.
func FieldWords(field string) string {
	names := strings.Split(strings.TrimSuffix(field, ".value"), ".")
	words := strings.ToLower(hump.ReplaceAllString(strings.Join(names[max(0, len(names)-2):], " "), " $0"))
	return abbreviation.ReplaceAllStringFunc(index.ReplaceAllStringFunc(words, fromOne), strings.ToUpper)
}

var (
	abbreviation = regexp.MustCompile(`\b(iban|bic|url)\b`)
	index        = regexp.MustCompile(`s?\[\d+\]`)
)

// fromOne makes "owner 1" of "owners[0]".
func fromOne(place string) string {
	n, _ := strconv.Atoi(strings.Trim(place, "s[]"))
	return " " + strconv.Itoa(n+1)
}

// isField is true only of the API's own names, so that a name such as McKay or payroll.csv stays.
func isField(text string) bool {
	for name := range strings.SplitSeq(text, ".") {
		if name, _, _ = strings.Cut(name, "["); !apiNames().fields[name] {
			return false
		}
	}
	return true
}

// optionWords names a flag, with any value, as a form's field: “Order of dates: Day first”.
func optionWords(flag string) string {
	name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), " ")
	name, value = strings.ReplaceAll(name, "-", " "), strings.Trim(value, `"`)
	for _, f := range uploadFields() {
		last := FieldWords(f.Path[strings.LastIndex(f.Path, ".")+1:])
		if strings.TrimSuffix(last, "s") != strings.TrimSuffix(name, "s") && !strings.EqualFold(f.Label, name) {
			continue
		}
		for _, option := range f.Options {
			if value != "" && option.Value == value {
				value = option.Text
			}
		}
		return "“" + Joined(": ", f.Label, value) + "”"
	}
	return "“" + Joined(": ", name, value) + "”"
}

// uploadFields are those of the forms that take a file. Only a file's reader asks for a flag, and never for the paying account.
func uploadFields() (fields []process.Field) {
	for _, kind := range process.Kinds() {
		for _, form := range kind.Forms() {
			if slices.ContainsFunc(form.Fields, func(f process.Field) bool { return f.Type == process.File }) {
				fields = append(fields, form.Fields...)
			}
		}
	}
	return slices.DeleteFunc(fields, func(f process.Field) bool { return f.Label == "" || f.Type == process.OwnAccount })
}
