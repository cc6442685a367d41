package process

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/language"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Party checks a person or a company.
func (p *Problems) Party(field string, typed *pb.Party) *pb.Party {
	return &pb.Party{
		Name: p.Name(field+".name", typed.GetName()), Country: p.Country(field+".country", typed.GetCountry()),
		BirthDate: p.Parsed(field+".birthDate", typed.GetBirthDate(), parseBirthDate),
	}
}

const (
	yearOnly       = "2006"
	firstBirthYear = 1900
)

// birthDateLayouts leave no doubt about which number is the day.
var birthDateLayouts = []string{yearOnly, "2006-1-2", "2006/1/2", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}

// parseBirthDate gives a date as 1962-11-23, a year as 1962, and nothing for nothing.
func parseBirthDate(typed string) (string, error) {
	if typed = strings.Join(strings.Fields(typed), " "); typed == "" {
		return "", nil
	}
	for _, layout := range birthDateLayouts {
		switch date, err := time.Parse(layout, typed); {
		case err != nil:
		case date.Year() < firstBirthYear:
			return "", fmt.Errorf("%q is before %d", typed, firstBirthYear)
		case time.Until(date) > 14*time.Hour: // no time zone is further ahead
			return "", fmt.Errorf("%q is in the future", typed)
		case layout == yearOnly:
			return typed, nil
		default:
			return date.Format(time.DateOnly), nil
		}
	}
	return "", fmt.Errorf("%.30q must be a day of the calendar with the year first, such as 1962-11-23, or only the year", typed)
}

// Country checks a code that may be empty.
func (p *Problems) Country(field, code string) string {
	if code = strings.TrimSpace(code); code == "" {
		return ""
	}
	region, err := language.ParseRegion(code)
	if err != nil || !region.IsCountry() {
		p.Add(field, "%.20q is not an ISO 3166 code such as GB", code)
	}
	return region.Canonicalize().String()
}

// Correction checks one that may be nil.
func (p *Problems) Correction(field string, c *pb.Correction) *pb.Correction {
	if c == nil {
		return nil
	}
	_, errFrom := ParseAccountKey(c.GetFrom())
	_, errTo := ParseAccountKey(c.GetTo())
	p.Check(field+".from", errFrom)
	if p.Check(field+".to", errTo) && c.GetFrom() == c.GetTo() {
		p.Add(field+".to", "is the same account as from")
	}
	return &pb.Correction{From: c.GetFrom(), To: c.GetTo(), Amount: p.Money(field+".amount", c.GetAmount())}
}

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

// File checks the name that an upload gave a file.
func (p *Problems) File(field, hash string) string {
	if hash = strings.ToLower(hash); !sha256Hex.MatchString(hash) {
		p.Add(field, "must be the SHA-256 that uploading the file answered")
	}
	return hash
}

// InPlatform checks a request for a kind that belongs to no customer.
func (p *Problems) InPlatform(s *pb.Status) {
	if Org(s.GetOrg()) != Platform {
		p.Add("org", "must be %s for a %s", Platform, TraitsOf(s).Word)
	}
}
