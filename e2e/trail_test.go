package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestTheTrailOfProcessesIsWholeForStaffAndHasNoHitsForCustomers(t *testing.T) {
	w := testbed.Up(t)
	trail := func(u *testbed.User, path string) string {
		code, body := u.JSON(http.MethodGet, "/v1/orgs/demo/"+path, "")
		require.Equal(t, http.StatusOK, code, body)
		return body
	}
	clearance := clearedPayment(w, "first")
	second := w.Maker.AwaitEnd(w.Maker.Pay("second", testbed.Sanctioned).GetId(), process.Completed)
	w.MustSluice("clearances", "revoke", clearance)

	assert.Regexp(t, `(?s),hit,"?`+sandbox.HitID+`.*a namesake.*clearance given.*demo-compliance,clearance revoked`, trail(w.Analyst, "workflows/first/trail.csv"))
	used := trail(w.Analyst, "workflows/second/trail.csv")
	assert.Regexp(t, `(?s),hit,.*clearance used,"`+clearance+`.*clearance revoked`, used)
	assert.Equal(t, used, w.MustSluice("export", "trail", "second"))
	_, err := w.Sluice("export", "trail", "second", "--kind", "case")
	require.Error(t, err, "a filter is not passed over")
	all := trail(w.Analyst, "trail.csv?kind=KIND_PAYMENT")
	assert.Contains(t, all, used)
	assert.Equal(t, all, w.MustSluice("export", "trail", "--kind", "payment"))
	assert.Equal(t, used, w.VisitAs("demo-compliance").Get("/processes/demo/second/audit.csv"))
	assert.NotContains(t, trail(w.Analyst, "trail.csv?kind=KIND_CASE"), "second")

	own := trail(w.Maker, "trail.csv")
	assert.Contains(t, own, second.GetPayment().GetBeneficiary().GetIban())
	assert.NotRegexp(t, `,hit,|clear|namesake|`+sandbox.HitID, own)
	for path, want := range map[string]int{"demo/trail.csv?colour=red": http.StatusBadRequest, "-/trail.csv": http.StatusNotFound} {
		code, _ := w.Maker.JSON(http.MethodGet, "/v1/orgs/"+path, "")
		assert.Equal(t, want, code, path)
	}

	file := w.Maker.StartBatch("b", testbed.Payroll(1, 3), func(b *pb.Batch) { b.RequireApproval = true }).GetBatch().GetFile()
	w.Maker.AwaitWait("b", approval)
	row := w.Maker.Items("b", pb.State_STATE_UNSPECIFIED)[1]
	w.Maker.Outcome(&pb.DecideRequest{Id: row.GetReference(), Verdict: process.Cancel, Comment: "has left"})
	assert.Regexp(t, `(?s)SHA-256 `+file+`.*row dropped,.*`+row.GetId()+`.*has left`, trail(w.Maker, "workflows/b/trail.csv"))

	staff := w.Operator.In("platform")
	staff.Start(testbed.CaseOf("c", &pb.Case{Title: "A fee", Correction: &pb.Correction{
		From: "platform/suspense-eur", To: "demo/eur", Amount: &pb.Money{Value: "5.00", Currency: "EUR"},
	}}))
	w.User("otto", process.Platform, process.Operator).In("platform").Resolve(staff.AwaitWait("c", resolution), process.Approve)
	staff.Await("c", "the ledger refuses", func(s *pb.Status) bool { return s.GetCase().GetCorrectionRefused() != "" })
	assert.Contains(t, w.MustSluice("export", "trail", "c", "--org", "platform"), "the ledger refused 5.00 EUR from platform/suspense-eur to demo/eur")
}
