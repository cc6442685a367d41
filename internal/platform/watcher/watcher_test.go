package watcher

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// fixture is a watcher whose doctor finds what the test says.
type fixture struct {
	*Watcher
	t        *testing.T
	findings []doctor.Finding
	examined int
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	slack := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(slack.Close)
	f := &fixture{t: t, Watcher: &Watcher{
		DB: storetest.Open(t), Planner: Rules{}, Config: config.Watcher{AlertURL: config.Secret(slack.URL), RemindAfter: time.Hour},
	}}
	callDoctor = func(context.Context, *store.DB, *temporalclient.Client, doctor.Options) (doctor.Report, error) {
		f.examined++
		return doctor.Report{Findings: append([]doctor.Finding{}, f.findings...)}, nil
	}
	t.Cleanup(func() { callDoctor = doctor.Examine })
	return f
}

// investigate lets the planner work until it reports.
func (f *fixture) investigate(run string) *Finding {
	for step := int32(1); ; step++ {
		turn, err := f.Think(f.t.Context(), run, step, "")
		require.NoError(f.t, err)
		if turn.Finding != nil {
			return turn.Finding
		}
		for i := range turn.Calls {
			require.NoError(f.t, f.UseTool(f.t.Context(), run, step, i, false))
		}
	}
}

func (f *fixture) judge(said *Finding) Verdict {
	v, err := f.Judge(f.t.Context(), said)
	require.NoError(f.t, err)
	return v
}

// alerts makes a run with no planner, and reports whether it posted.
func (f *fixture) alerts() bool {
	alert, err := f.Post(f.t.Context(), "run", process.NewReference(), f.judge(nil))
	require.NoError(f.t, err)
	return alert == pb.Alert_ALERT_POSTED
}

// troubles stores payments whose wait opened and fell due just now. With a reason, they have failed.
func (f *fixture) troubles(reason pb.Reason, references ...process.Reference) {
	require.NoError(f.t, f.DB.Write(f.t.Context(), func(tx store.Tx) error {
		for _, reference := range references {
			s := &pb.Status{Org: "acme", Id: string(reference), Reference: string(reference), Kind: pb.Kind_KIND_PAYMENT}
			s.Process = &pb.Status_Payment{Payment: &pb.Payment{}}
			_, err := tx.Claim(f.t.Context(), s)
			require.NoError(f.t, err)
			wait := &pb.OpenWait{Kind: pb.Wait_WAIT_RESOLUTION}
			if reason == pb.Reason_REASON_UNSPECIFIED {
				wait.Deadline = timestamppb.Now()
			}
			process.OpenWait(s, wait, reason, time.Now())
			require.NoError(f.t, tx.Save(f.t.Context(), 1, s))
		}
		return nil
	}))
}

func TestAnOldPaymentThatGoesWrongIsReported(t *testing.T) {
	for _, reason := range []pb.Reason{pb.Reason_REASON_SETTLEMENT_MISMATCH, pb.Reason_REASON_UNSPECIFIED} {
		f, old := newFixture(t), process.NewReference()
		var standing []process.Reference
		for range maxProblems + 1 {
			standing = append(standing, process.NewReference())
		}
		f.troubles(reason, standing...)
		assert.Equal(t, []bool{true, false}, []bool{f.alerts(), f.alerts()})
		f.troubles(reason, old)
		assert.True(t, f.alerts(), reason)
	}
}

func TestAFloodOfOneFindingHidesNoOther(t *testing.T) {
	f := newFixture(t)
	for i := range maxProblems + 1 {
		f.findings = append(f.findings, doctor.Finding{Check: doctor.NoWorkflow, Subject: fmt.Sprint("acme/", i)})
	}
	assert.Equal(t, []bool{true, false}, []bool{f.alerts(), f.alerts()})
	f.findings = append(f.findings, doctor.Finding{Check: doctor.OutOfBalance, Subject: "acme/eur"})
	assert.True(t, f.alerts())
}

func TestARunExaminesOnceUnlessThatIsStale(t *testing.T) {
	f := newFixture(t)
	said := f.investigate("first")
	assert.Equal(t, pb.Severity_SEVERITY_CLEAR, f.judge(said).Severity)
	assert.Equal(t, 1, f.examined)

	f.findings = []doctor.Finding{{Check: doctor.OutOfBalance, Subject: "acme/eur"}}
	assert.Equal(t, []string{"out of balance acme/eur"}, f.judge(f.investigate("second")).Problems, "with the name that the planner is not shown")
	assert.Equal(t, 2, f.examined)

	require.NoError(t, f.DB.Exec(t.Context(), `UPDATE examinations SET made_at = made_at - $1`, examinationLife.Microseconds()))
	assert.Equal(t, pb.Severity_SEVERITY_CRITICAL, f.judge(said).Severity)
}

func TestAnAlertForgetsWhatIsDueForAReminder(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.DB.Exec(t.Context(), `INSERT INTO alerted VALUES ('long gone', 1, '', 1)`))
	require.True(t, f.alerts())
	told, err := store.All(t.Context(), f.DB, store.Value[string], `SELECT problem FROM alerted`)
	require.NoError(t, err)
	assert.NotContains(t, told, "long gone")
}
