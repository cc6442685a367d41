package export

import (
	"bufio"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

const camtNamespace = "urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"

// camtFrame is the elements that are open while the entries are written.
var camtFrame = []xml.StartElement{{Name: xml.Name{Space: camtNamespace, Local: "Document"}}, element("BkToCstmrStmt"), element("Stmt")}

func element(name string) xml.StartElement { return xml.StartElement{Name: xml.Name{Local: name}} }

type camtHeader struct {
	ID      string `xml:"MsgId"`
	Created string `xml:"CreDtTm"`
}

type camtPeriod struct {
	From string `xml:"FrDtTm"`
	To   string `xml:"ToDtTm"`
}

type camtOwnAccount struct {
	ID       string `xml:"Id>Othr>Id"`
	Currency string `xml:"Ccy"`
	Name     string `xml:"Nm"`
	Holder   string `xml:"Ownr>Nm"`
}

type camtBalance struct {
	Code string `xml:"Tp>CdOrPrtry>Cd"`
	camtSum
	Day string `xml:"Dt>Dt"`
}

type camtSum struct {
	Amount struct {
		Currency string `xml:"Ccy,attr"`
		Value    string `xml:",chardata"`
	} `xml:"Amt"`
	Direction string `xml:"CdtDbtInd"`
}

const credit, debit = "CRDT", "DBIT"

func sumOf(m *pb.Money) (sum camtSum) {
	value, negative := strings.CutPrefix(m.GetValue(), "-")
	if sum.Amount.Currency, sum.Amount.Value, sum.Direction = m.GetCurrency(), value, credit; negative {
		sum.Direction = debit
	}
	return sum
}

type camtStatement struct{ *xml.Encoder }

// StatementXML is a camt.053.001.08.
func StatementXML(out *bufio.Writer, s *pb.AccountStatement) (StatementFile, error) {
	_, err := out.WriteString(xml.Header)
	// An encoder flushes after each element, and would flush a bufio.Writer that it was given itself.
	file := camtStatement{xml.NewEncoder(struct{ io.Writer }{out})}
	file.Indent("", " ")
	created, name := s.GetCreatedAt().AsTime().Format(time.RFC3339Nano), s.GetOrg()+"/"+s.GetAccount()
	days := strings.ReplaceAll(s.GetFrom(), "-", "") + "-" + strings.ReplaceAll(s.GetTo(), "-", "")
	// The same days may have more lines the next time, so an importer must not take that file for this one.
	id := fmt.Sprintf("%s-%.8x", days, sha256.Sum256([]byte(name+created)))
	return file, errors.Join(err,
		file.EncodeToken(camtFrame[0]), file.EncodeToken(camtFrame[1]),
		file.put("GrpHdr", camtHeader{id, created}),
		file.EncodeToken(camtFrame[2]), file.put("Id", id), file.put("CreDtTm", created),
		file.put("FrToDt", camtPeriod{s.GetFrom() + "T00:00:00Z", s.GetTo() + "T23:59:59Z"}),
		file.put("Acct", camtOwnAccount{shortID(s.GetAccount()), s.GetOpeningBalance().GetCurrency(), clip(name, 70), clip(s.GetHolder(), 140)}),
		file.put("Bal", camtBalance{"OPBD", sumOf(s.GetOpeningBalance()), s.GetFrom()}),
		file.put("Bal", camtBalance{"CLBD", sumOf(s.GetClosingBalance()), s.GetTo()}),
	)
}

func (s camtStatement) put(name string, value any) error {
	return s.EncodeElement(value, element(name))
}

func (s camtStatement) line(l *pb.StatementLine, _ money.Amount) error {
	return s.put("Ntry", entryOf(l))
}

func (s camtStatement) end() error {
	return errors.Join(s.EncodeToken(camtFrame[2].End()), s.EncodeToken(camtFrame[1].End()), s.EncodeToken(camtFrame[0].End()),
		s.EncodeToken(xml.CharData("\n")), s.Close())
}

func clip(text string, letters int) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", letters, text))
}

// shortID fits an account's id into 34 characters, and keeps it apart from any other.
func shortID(id string) string {
	if len(id) <= 34 {
		return id
	}
	return fmt.Sprintf("%.21s~%.6x", id, sha256.Sum256([]byte(id)))
}
