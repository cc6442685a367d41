package nacha

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/moov-io/ach"

	"github.com/sluice-gateway/sluice/internal/platform/bounded"
	"github.com/sluice-gateway/sluice/internal/rails/bank"
	"github.com/sluice-gateway/sluice/internal/rails/callback"
)

// All answers have the code, the original's trace and its bank in the same places.
var answerForm = regexp.MustCompile(`^7(99R|98C)\w\w\d{15}.{6}\d{8}`)

func (r *reader) addendum(record string) error {
	if !r.inEntry {
		return errors.New("the addendum follows no entry")
	}
	e := &r.entries[len(r.entries)-1]
	r.owed = false
	switch columns(record, 2, 3) {
	case "05":
		// A text may go on in the next addendum. Past the limit only more words are lost.
		if e.Kind == Ordinary && len(e.Text) < bounded.ValueBytes {
			e.Text = strings.TrimSpace(e.Text + " " + columns(record, 4, 83))
		}
	case "10":
		e.Name = columns(record, 47, 81) // an international entry's
	case "98", "99":
		return e.answer(record)
	}
	return nil
}

func (e *Entry) answer(record string) error {
	if !answerForm.MatchString(record) {
		return errors.New("the addendum is cut short, or lacks a code, the original's trace number or its bank in its place")
	}
	code, again := columns(record, 4, 6), e.Kind != Ordinary
	e.Code, e.Reason, e.OriginalTrace, e.OriginalBank = code, "", columns(record, 7, 21), columns(record, 28, 35)
	if code[0] == 'R' {
		e.Kind, e.Text = Return, columns(record, 36, 79)
		if known := ach.LookupReturnCode(code); known != nil {
			e.Reason = known.Reason
		}
	} else {
		e.Kind, e.Text, e.Change = Change, columns(record, 36, 70), corrected(record)
		if known := ach.LookupChangeCode(code); known != nil {
			e.Reason = known.Reason
		}
	}
	if again || ach.IsDishonoredReturnCode(code) || ach.IsContestedReturnCode(code) || ach.IsRefusedChangeCode(code) {
		e.Kind = Doubt
	}
	return nil
}

// corrected leaves out what could not be paid to.
func corrected(record string) (change callback.Change) {
	var notice ach.Addenda98
	notice.Parse(record)
	data := notice.ParseCorrectedData(ach.PartialCorrectedData())
	if data == nil {
		return change
	}
	if notice.ChangeCode == "C07" {
		// The library misses the transaction code after an account number of full length.
		data.AccountNumber = columns(record, 45, 61)
		data.TransactionCode, _ = strconv.Atoi(columns(record, 62, 64))
	}
	if number, err := bank.ParseRoutingNumber(data.RoutingNumber); err == nil {
		change.RoutingNumber = number
	}
	if number, err := bank.ParseAccountNumber(data.AccountNumber); err == nil {
		change.AccountNumber = number
	}
	change.AccountType = accountType(data.TransactionCode)
	return change
}

const savings = "savings"

// accountType is empty for a ledger's or a loan's account.
func accountType(transactionCode int) string {
	return map[int]string{2: "checking", 3: savings}[transactionCode/10]
}
