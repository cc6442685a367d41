package watcher

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAnApprovedAlertTellsOnlyOfWhatIsLeft(t *testing.T) {
	f := newFixture(t)
	recheck := func(approved Verdict) Verdict {
		v, err := f.Recheck(t.Context(), approved)
		require.NoError(t, err)
		return v
	}
	said := &Finding{Severity: pb.Severity_SEVERITY_CRITICAL, Text: "The model's words.", Run: "run"}
	worry := f.judge(said)
	assert.Equal(t, worry, recheck(worry), "no fact can speak against it")

	said.Run = "later"
	f.findings = []doctor.Finding{{Check: doctor.OutOfBalance, Subject: "acme/eur"}}
	first := f.judge(said)
	f.troubles(pb.Reason_REASON_UNSPECIFIED, process.NewReference())
	both := f.judge(said)
	assert.Equal(t, []Verdict{first, both}, []Verdict{recheck(first), recheck(both)})

	f.findings = []doctor.Finding{{Check: doctor.OutOfBalance, Subject: "acme/usd"}}
	assert.Equal(t, pb.Severity_SEVERITY_CLEAR, recheck(first).Severity, "nobody approved an alert of the newer problems")
	left := recheck(both)
	assert.Equal(t, pb.Severity_SEVERITY_WARNING, left.Severity)
	assert.Regexp(t, `^Waiting past their deadline: 1,`, left.Text)

	for i := range maxProblems {
		f.findings = append(f.findings, doctor.Finding{Check: doctor.OutOfBalance, Subject: fmt.Sprint("acme/", i)})
	}
	assert.Equal(t, first, recheck(first), "a flood may hide its problem")
}
