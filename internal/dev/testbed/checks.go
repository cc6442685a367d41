package testbed

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// AssertBook checks one of the platform's own accounts.
func (w *World) AssertBook(account, balance string) {
	w.T.Helper()
	w.Operator.In("platform").AssertBalance(account, balance, "0.00")
}

// AssertBalance checks what an account has available, and what it holds.
func (u *User) AssertBalance(account, available, held string) {
	u.World.T.Helper()
	res, err := pb.NewAccountServiceClient(u.World.Conn).GetAccount(u.Ctx(), &pb.GetAccountRequest{Org: u.Org, Id: account})
	require.NoError(u.World.T, err)
	assert.Equal(u.World.T, []string{available, held}, []string{res.GetAccount().GetAvailable().GetValue(), res.GetAccount().GetHeld().GetValue()},
		"available and held of %s", account)
}

// AssertUntouched checks that the 100 EUR of one payment are the customer's to spend.
func (w *World) AssertUntouched() { w.T.Helper(); w.Maker.AssertBalance("eur", "1000000.00", "0.00") }

// AssertHeld checks that they are held.
func (w *World) AssertHeld() { w.T.Helper(); w.Maker.AssertBalance("eur", "999900.00", "100.00") }

// AssertPaid checks that they have left.
func (w *World) AssertPaid() { w.T.Helper(); w.Maker.AssertBalance("eur", "999900.00", "0.00") }

// RequireError checks an error's code and its ErrorInfo reason, and returns its message.
func RequireError(t testing.TB, err error, code codes.Code, reason string) string {
	t.Helper()
	s := status.Convert(err)
	require.Equal(t, code, s.Code(), "%v", err)
	require.Equal(t, reason, reasonOf(err), "%v", err)
	return s.Message()
}

func reasonOf(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.GetReason()
		}
	}
	return ""
}

// Refusal sends a decision that must be refused, and returns why.
func (u *User) Refusal(req *pb.DecideRequest, code codes.Code, reason string) string {
	u.World.T.Helper()
	_, err := u.judged(req)
	return RequireError(u.World.T, err, code, reason)
}

// Outcomes says what became of each decision, in order.
func Outcomes(s *pb.Status) (all []pb.Outcome) {
	for _, d := range s.GetDecisions() {
		all = append(all, d.GetOutcome())
	}
	return all
}

// Story is the timeline in words.
func Story(s *pb.Status) string {
	var words []string
	for _, item := range s.GetTimeline() {
		if item.GetWaitId() != "" {
			words = append(words, "("+process.Word(item.GetWait())+")")
		} else {
			words = append(words, process.Word(item.GetStep()))
		}
	}
	return strings.Join(words, ", ")
}
