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
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

var bookedElsewhere = process.Rejected(pb.Reason_REASON_BOOKED_ELSEWHERE)

// sharedReport is a file of ../shared/faults, for this bank's accounts.
func (b fileBank) sharedReport(name string) string {
	content, err := os.ReadFile(testenv.Data(b.t, "..", "faults", name+".xml"))
	require.NoError(b.t, err)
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
	assert.EqualValues(b.t, matched, b.operator.in("platform").awaitEnd("r", process.Completed).GetReconciliation().GetTally().GetMatched())
}

func (b fileBank) awaitCredits(count int) {
	for _, id := range b.maker.awaitAll(pb.Kind_KIND_PAY_IN, count) {
		b.maker.awaitEnd(id, process.Completed)
	}
}

func TestDetailsTakeThePlaceOfASummary(t *testing.T) {
	b := upWithFiles(t)
	staff := b.operator.in("platform")
	b.answer(b.sharedReport("credit-summary"))
	summary := staff.awaitAll(pb.Kind_KIND_PAY_IN, 1)[0]
	staff.awaitWait(summary, compliance)
	staff.assertBalance("suspense-eur", "0.00", "50.00")

	for _, name := range []string{"credit-details", "credit-summary", "credit-alone", "credit-in-a-batch", "credit-details"} {
		b.answer(b.sharedReport(name))
	}
	b.keepHistory("replaced", staff.awaitEnd(summary, bookedElsewhere))
	b.awaitCredits(4)
	b.maker.assertBalance("eur", "1000180.00", "0.00")
	staff.assertBalance("suspense-eur", "0.00", "0.00")
	b.assertBook("rail-eur", "-180.00")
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
	staff := b.operator.in("platform")
	b.answer(b.sharedReport("credit-summary"))
	summary := staff.awaitAll(pb.Kind_KIND_PAY_IN, 1)[0]
	staff.awaitWait(summary, compliance)
	b.analyst.in("platform").decide(summary, compliance, approve)
	staff.outcome(directTo(staff.awaitFailure(summary, pb.Reason_REASON_ACCOUNT_UNKNOWN), "demo/eur"))
	staff.awaitEnd(summary, process.Completed)

	b.answer(b.sharedReport("credit-details"))
	assert.Len(t, b.find("in/failed/*.xml"), 1, "nobody has screened the senders that it names")
	b.awaitCredits(1)
	b.assertBook("rail-eur", "-50.00")
}

func TestAnOperatorSaysWhetherALookAlikeIsASecondCredit(t *testing.T) {
	b := upWithFiles(t)
	s := b.sent("p")
	for _, credit := range []string{booking("CRDT", false, "", "demo/eur"), strings.Replace(booking("CRDT", true, "", s.GetReference()), ">100<", ">40<", 1)} {
		b.answer(credit)
		for i, verdict := range []pb.Verdict{reject, approve} {
			b.answer(strings.Replace(credit, "<Id>n<", fmt.Sprintf("<Id>n%d<", i), 1))
			newest := b.maker.list(&pb.ListRequest{})[0]
			b.operator.resolve(b.operator.awaitFailure(newest, pb.Reason_REASON_POSSIBLE_DUPLICATE), verdict)
			b.maker.awaitEnd(newest, []process.Ending{bookedElsewhere, process.Completed}[i])
		}
	}
	b.maker.awaitEnd(b.maker.awaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	b.maker.assertBalance("eur", "1000180.00", "0.00")
}

func TestAPayInThatGoesToAnotherOrgIsNotCreditedToTheFirst(t *testing.T) {
	w := up(t)
	require.Equal(t, 200, w.callBack(received("1", "other", "eur", "Ada")))
	const id = "in~sandbox~1"
	other := w.operator.in("other")
	other.outcome(directTo(other.awaitFailure(id, pb.Reason_REASON_ACCOUNT_UNKNOWN), "demo/eur"))
	w.keepHistory("directed-elsewhere", other.awaitEnd(id, process.Rejected(pb.Reason_REASON_DIRECTED_ELSEWHERE)))

	theirs := w.maker.awaitEnd(id+"~directed", process.Completed)
	assert.Equal(t, "Ada", theirs.GetPayIn().GetSender().GetName())
	assert.Empty(t, theirs.GetPayIn().GetDirectedFrom(), "one org does not learn of another")
	assert.Len(t, theirs.GetEntries(), 1)
	w.maker.assertBalance("eur", "1000100.00", "0.00")
	for org, state := range map[string]string{"other": "STATE_REJECTED", "demo": "STATE_COMPLETED"} {
		_, events := w.operator.json("GET", "/v1/orgs/"+org+"/events", "")
		assert.Contains(t, events, state)
		assert.Equal(t, org == "demo", strings.Contains(events, "STATE_COMPLETED"))
	}
}
