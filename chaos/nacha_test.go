package chaos

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/process"
)

// The American formats are read and written here with none of Sluice's own code, nor its library's.

const (
	achRouting, achAccount, achCompany = "021000021", "123456789", "1234567890"
	// payeesRouting is the bank of all who are paid by ACH. Each is named after the payment's id.
	payeesRouting = "121042882"
)

// columns count from 1, as Nacha's layouts do.
func columns(record string, from, to int) string { return record[from-1 : to] }

func readNACHA(file []byte) (f orderFile, err error) {
	var total int64
	for line := range strings.Lines(string(file)) {
		record := strings.TrimRight(line, "\r\n")
		switch {
		case len(record) != 94:
			return f, fmt.Errorf("a record has %d characters", len(record))
		case record[0] == '1':
			f.id = columns(record, 24, 29) + columns(record, 34, 34)
		case record[0] == '5':
			f.blocks = append(f.blocks, orderBlock{id: columns(record, 88, 94), header: record})
		case record[0] == '6' && len(f.blocks) > 0:
			o := order{trace: columns(record, 80, 94), record: record}
			o.Reference = process.PaymentReference(process.Key{Org: "demo", ID: process.ID(strings.TrimSpace(columns(record, 55, 76)))})
			cents, err := strconv.ParseInt(columns(record, 30, 39), 10, 64)
			if err != nil {
				return f, err
			}
			block := &f.blocks[len(f.blocks)-1]
			o.Amount, total = money.Amount{Minor: cents, Currency: "USD"}, total+cents
			block.orders = append(block.orders, o)
		case record[0] == '9' && columns(record, 44, 55) == fmt.Sprintf("%012d", total):
			return f, nil
		}
	}
	return f, errors.New("it has no control record with its total")
}

// effective is the day on which a batch is to be paid.
func (b orderBlock) effective() time.Time {
	day, _ := time.Parse("060102", columns(b.header, 70, 75))
	return day
}

// nachaAnswer is a file with one return, or one notice of change, which has a corrected account number and no amount.
func nachaAnswer(block orderBlock, o order, own int, code, corrected string) []byte {
	class, addendum, cents := columns(block.header, 51, 53), "799", o.Amount.Minor
	if corrected != "" {
		class, addendum, cents = "COR", "798", 0
	}
	now, from, to := block.effective(), payeesRouting[:8], achRouting[:8]
	trace := fmt.Sprintf("%s%07d", from, own)
	var file strings.Builder
	for _, record := range []string{
		fmt.Sprintf("101 %s %s%sA094101", achRouting, payeesRouting, now.Format("0601021504")),
		columns(block.header, 1, 50) + class + columns(block.header, 54, 75) + fmt.Sprintf("%03d1%s0000001", now.YearDay(), from),
		fmt.Sprintf("621%s%s%010d%s1%s", achRouting, columns(o.record, 13, 29), cents, columns(o.record, 40, 78), trace),
		fmt.Sprintf("%s%s%s      %s%-44s%s", addendum, code, o.trace, from, corrected, trace),
		fmt.Sprintf("822000000200%s%012d%012d%-35s%s0000001", to, 0, cents, achCompany, from),
		fmt.Sprintf("90000010000010000000200%s%012d%012d", to, 0, cents),
	} {
		fmt.Fprintf(&file, "%-94s\r\n", record)
	}
	return []byte(file.String() + strings.Repeat(strings.Repeat("9", 94)+"\r\n", 4))
}

// bai2 writes a statement. An entry that is no summary has its order as the customer's reference.
func bai2(s bankStatement) []byte {
	moment := s.day.Format("060102,") + s.to.Format("1504")
	control := s.opening.Minor + s.closing.Minor
	var details strings.Builder
	for _, e := range s.entries {
		// ACH disbursement funding debit, preauthorized ACH credit, individual ACH return item.
		code, sum, part := map[entrySort]int{debitEntry: 447, creditEntry: 165, returnEntry: 257}[e.sort], totalOf(e.parts).Minor, e.parts[0]
		if e.summary {
			code, part = 466, bankBooking{order: e.block, text: "ACH SETTLEMENT"}
		}
		control += max(sum, -sum)
		fmt.Fprintf(&details, "16,%d,%d,Z,%s,%s,%s\n", code, max(sum, -sum), e.number, part.order, part.text)
	}
	records := len(s.entries) + 2
	return []byte(fmt.Sprintf("01,%s,%s,%s,%d,,,2/\n", achRouting, achCompany, moment, s.number) +
		fmt.Sprintf("02,%s,%s,1,%s,USD,2/\n", achCompany, achRouting, moment) +
		fmt.Sprintf("03,%s,USD,010,%d,,,015,%d,,/\n%s", achAccount, s.opening.Minor, s.closing.Minor, &details) +
		fmt.Sprintf("49,%[1]d,%[2]d/\n98,%[1]d,1,%[3]d/\n99,%[1]d,1,%[4]d/\n", control, records, records+2, records+4))
}
