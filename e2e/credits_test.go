package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

var bookedElsewhere = process.Rejected(pb.Reason_REASON_BOOKED_ELSEWHERE)

// sharedReport is a file of ../shared/faults, for this bank's accounts.
func (b fileBank) sharedReport(name string) string {
	content, err := os.ReadFile(testenv.Data(b.T, "..", "faults", name+".xml"))
	require.NoError(b.T, err)
	return strings.NewReplacer(
		"DE89370400440532013000", "NL91ABNA0417164300", "acme/main", "demo/eur", "2027-01-04", time.Now().UTC().Format(time.DateOnly),
	).Replace(string(content))
}

// assertReconciles checks that a statement with the entries of some reports has no break.
func (b fileBank) assertReconciles(matched int, names ...string) {
	var entries []string
	for _, name := range names {
		report := b.sharedReport(name)
		entries = append(entries, report[strings.Index(report, "<Ntry>"):strings.Index(report, "</Ntfctn>")])
	}
	b.reconcileOwn("r", entries...)
	assert.EqualValues(b.T, matched, b.Operator.In("platform").AwaitEnd("r", process.Completed).GetReconciliation().GetTally().GetMatched())
}

func (b fileBank) awaitCredits(count int) {
	for _, id := range b.Maker.AwaitAll(pb.Kind_KIND_PAY_IN, count) {
		b.Maker.AwaitEnd(id, process.Completed)
	}
}

func TestDetailsTakeThePlaceOfASummary(t *testing.T) {
	b := upWithFiles(t)
	staff := b.Operator.In("platform")
	b.answer(b.sharedReport("credit-summary"))
	summary := staff.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0]
	staff.AwaitWait(summary, compliance)
	staff.AssertBalance("suspense-eur", "0.00", "50.00")

	for _, name := range []string{"credit-details", "credit-summary", "credit-alone", "credit-in-a-batch", "credit-details"} {
		b.answer(b.sharedReport(name))
	}
	b.KeepHistory("replaced", staff.AwaitEnd(summary, bookedElsewhere))
	b.awaitCredits(4)
	b.Maker.AssertBalance("eur", "1000180.00", "0.00")
	staff.AssertBalance("suspense-eur", "0.00", "0.00")
	b.AssertBook("rail-eur", "-180.00")
	assert.Empty(t, b.find("in/failed/*"))
	b.assertReconciles(4, "credit-summary", "credit-in-a-batch")
}

func TestASummaryThatWasTakenBackIsNoBreak(t *testing.T) {
	b := upWithFiles(t)
	b.answer(b.sharedReport("credit-summary"))
	b.answer(b.sharedReport("credit-details"))
	b.awaitCredits(2)
	b.assertReconciles(2, "credit-details")
}

func TestDetailsOfASummaryThatPeopleHaveCreditedBookNothing(t *testing.T) {
	b := upWithFiles(t)
	staff := b.Operator.In("platform")
	b.answer(b.sharedReport("credit-summary"))
	summary := staff.AwaitAll(pb.Kind_KIND_PAY_IN, 1)[0]
	staff.AwaitWait(summary, compliance)
	b.Analyst.In("platform").Decide(summary, compliance, approve)
	staff.Outcome(directTo(staff.AwaitFailure(summary, pb.Reason_REASON_ACCOUNT_UNKNOWN), "demo/eur"))
	staff.AwaitEnd(summary, process.Completed)

	b.answer(b.sharedReport("credit-details"))
	assert.Len(t, b.find("in/failed/*.xml"), 1, "nobody has screened the senders that it names")
	b.awaitCredits(1)
	b.AssertBook("rail-eur", "-50.00")
}

func TestAnOperatorSaysWhetherALookAlikeIsASecondCredit(t *testing.T) {
	b := upWithFiles(t)
	s := b.sent("p")
	for _, credit := range []string{booking("CRDT", false, "", "demo/eur"), strings.Replace(booking("CRDT", true, "", s.GetReference()), ">100<", ">40<", 1)} {
		b.answer(credit)
		for i, verdict := range []pb.Verdict{reject, approve} {
			b.answer(strings.Replace(credit, "<Id>n<", fmt.Sprintf("<Id>n%d<", i), 1))
			newest := b.Maker.List(&pb.ListRequest{})[0]
			b.Operator.Resolve(b.Operator.AwaitFailure(newest, pb.Reason_REASON_POSSIBLE_DUPLICATE), verdict)
			b.Maker.AwaitEnd(newest, []process.Ending{bookedElsewhere, process.Completed}[i])
		}
	}
	b.Maker.AwaitEnd(b.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	b.Maker.AssertBalance("eur", "1000180.00", "0.00")
}

func TestAPayInThatGoesToAnotherOrgIsNotCreditedToTheFirst(t *testing.T) {
	w := testbed.Up(t)
	require.Equal(t, 200, w.CallBack(testbed.Received("1", "other", "eur", "Ada")))
	const id = "in~sandbox~1"
	other := w.Operator.In("other")
	other.Outcome(directTo(other.AwaitFailure(id, pb.Reason_REASON_ACCOUNT_UNKNOWN), "demo/eur"))
	w.KeepHistory("directed-elsewhere", other.AwaitEnd(id, process.Rejected(pb.Reason_REASON_DIRECTED_ELSEWHERE)))

	theirs := w.Maker.AwaitEnd(id+"~directed", process.Completed)
	assert.Equal(t, "Ada", theirs.GetPayIn().GetSender().GetName())
	assert.Empty(t, theirs.GetPayIn().GetDirectedFrom(), "one org does not learn of another")
	assert.Len(t, theirs.GetEntries(), 1)
	w.Maker.AssertBalance("eur", "1000100.00", "0.00")
	for org, state := range map[string]string{"other": "STATE_REJECTED", "demo": "STATE_COMPLETED"} {
		_, events := w.Operator.JSON("GET", "/v1/orgs/"+org+"/events", "")
		assert.Contains(t, events, state)
		assert.Equal(t, org == "demo", strings.Contains(events, "STATE_COMPLETED"))
	}
}
