package sandbox

import (
	"regexp"
	"strings"

	"github.com/sluice-gateway/sluice/internal/rails/callback"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
)

// behaviour is a word in a memo that makes the sandbox act up.
type behaviour string

const (
	decline     behaviour = "sandbox:decline"
	silent      behaviour = "sandbox:silent"
	duplicate   behaviour = "sandbox:duplicate"
	timeout     behaviour = "sandbox:timeout"
	early       behaviour = "sandbox:early"
	wrongAmount behaviour = "sandbox:wrong-amount"
	comesBack   behaviour = "sandbox:return"
	change      behaviour = "sandbox:change"
)

func (b behaviour) in(t rail.Transfer) bool {
	return strings.Contains(strings.ToLower(t.Memo), string(b))
}

var codeWord = regexp.MustCompile(`SANDBOX:(?:DECLINE|RETURN):([A-Z0-9]{3,4})\b`)

// codeIn is the reason that a memo asks for, as in sandbox:decline:AC06, or empty.
func codeIn(t rail.Transfer) string {
	if found := codeWord.FindStringSubmatch(strings.ToUpper(t.Memo)); found != nil {
		return found[1]
	}
	return ""
}

// fate is what the sandbox will do with a transfer, and the events that tell of it.
func fate(t rail.Transfer) (rail.Answer, []callback.Type) {
	answer := rail.Answer{Reference: t.Reference, Amount: t.Amount, State: rail.Settled}
	events := []callback.Type{callback.TransferSettled}
	switch {
	case decline.in(t):
		answer.State, events = rail.Declined, []callback.Type{callback.TransferDeclined}
	case silent.in(t):
		answer.State, events = rail.Pending, nil
	case comesBack.in(t):
		answer.State, events = rail.Returned, append(events, callback.TransferReturned)
	}
	if wrongAmount.in(t) {
		answer.Amount.Minor++
	}
	return answer, events
}
