package statement

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/platform/table"
)

// Credit is all that a bank says of who has a part in some money that arrived, and of what it is for.
type Credit struct {
	Sender Party
	Others []Party
	// Remittance has a line for each of the sender's texts, and then for each of the bank's remarks.
	Remittance string
}

// Party is a person, a company or a bank.
type Party struct{ Role, Name, Address, Country, Residence, IBAN, BIC string }

// roles names the elements that describe a party. Any other under RltdPties or RltdAgts is an otherParty.
var roles = map[string]string{
	"Dbtr": "debtor", "DbtrAcct": "debtor", "DbtrAgt": "debtorBank", "UltmtDbtr": "ultimateDebtor", "InitgPty": "initiatingParty",
	"Cdtr": "creditor", "CdtrAcct": "creditor", "CdtrAgt": "creditorBank", "UltmtCdtr": "ultimateCreditor",
	"InstgAgt": "intermediary", "IntrmyAgt1": "intermediary", "IntrmyAgt2": "intermediary", "IntrmyAgt3": "intermediary",
	"Invcr": "invoicer", "Invcee": "invoicee",
}

// camtMentions are a transfer's parties and texts as they are written.
type camtMentions struct {
	parties []Party
	lines   []string
	size    int
}

// isParty reports whether a path within a transfer is that of a party, an account or a bank.
func isParty(path []byte) bool {
	parent := path[:max(0, bytes.LastIndexByte(path, '/'))]
	return string(parent) == "RltdPties" || string(parent) == "RltdAgts" || string(path) == "RmtInf/Strd/Invcr" || string(path) == "RmtInf/Strd/Invcee"
}

// mentioned reads a text, and counts it towards the limit of a transfer's.
func (r camtReader) mentioned(m *camtMentions) (text string, err error) {
	if err := r.text(&text); err != nil {
		return "", err
	}
	if m.size += len(text) + 1; m.size > bounded.PieceBytes {
		return "", faultAt(r.line(), "%v", bounded.ErrLongPiece)
	}
	return text, nil
}

// remittanceLine reads one line of what the sender wrote.
func (r camtReader) remittanceLine(m *camtMentions) (string, error) {
	text, err := r.mentioned(m)
	m.lines = append(m.lines, table.OneLine(text))
	return text, err
}

// party goes by the names of the innermost elements, since each version wraps them in others.
func (r camtReader) party(m *camtMentions) error {
	role, isAccount := cmp.Or(roles[r.name()], "otherParty"), strings.HasSuffix(r.name(), "Acct")
	var p, aside Party
	err := r.within(func(path []byte) error {
		into := &p
		if bytes.Contains(path, []byte("CtctDtls/")) || bytes.Contains(path, []byte("BrnchId/")) || isAccount && r.name() == "Nm" {
			// A contact person, a branch and an account have names of their own.
			into = &aside
		}
		field := into.field(r.name())
		if field == nil {
			return nil
		}
		text, err := r.mentioned(m)
		if field == &into.Address {
			text = table.OneLine(*field, text)
		}
		*field = text
		return err
	})
	m.add(role, p)
	m.add("otherParty", aside)
	return err
}

func (p *Party) field(element string) *string {
	switch element {
	case "Nm":
		return &p.Name
	case "AdrLine", "CareOf", "Dept", "SubDept", "StrtNm", "BldgNb", "BldgNm", "Flr", "PstBx", "Room", "PstCd", "TwnNm", "TwnLctnNm", "DstrctNm", "CtrySubDvsn":
		return &p.Address
	case "Ctry":
		return &p.Country
	case "CtryOfRes":
		return &p.Residence
	case "IBAN":
		return &p.IBAN
	case "BIC", "BICFI", "AnyBIC", "BICOrBEI":
		return &p.BIC
	}
	return nil
}

// add joins an account to its owner.
func (m *camtMentions) add(role string, p Party) {
	i := slices.IndexFunc(m.parties, func(known Party) bool { return known.Role == role && known.IBAN == "" })
	switch {
	case p == Party{}:
	case i >= 0 && p == Party{IBAN: p.IBAN}:
		m.parties[i].IBAN = p.IBAN
	default:
		p.Role = role
		m.parties = append(m.parties, p)
	}
}

// name is that of the party in a role, or empty.
func (m camtMentions) name(role string) string {
	if i := slices.IndexFunc(m.parties, func(p Party) bool { return p.Role == role && p.Name != "" }); i >= 0 {
		return m.parties[i].Name
	}
	return ""
}

// credit tells of money that came from the party in a role.
func (m camtMentions) credit(from string, remarks ...string) *Credit {
	lines := slices.DeleteFunc(slices.Concat(m.lines, remarks), func(line string) bool { return line == "" })
	if len(lines)+len(m.parties) == 0 {
		return nil
	}
	c := &Credit{Remittance: strings.Join(slices.Compact(lines), "\n")}
	for _, p := range m.parties {
		switch {
		case p.Role == from && c.Sender == Party{} && p.Name == m.name(from):
			c.Sender = p
			continue
		case p.Role == from+"Bank":
			p.Role = "senderBank"
		}
		c.Others = append(c.Others, p)
	}
	return c
}
