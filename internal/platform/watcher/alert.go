package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/doctor"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// maxProblems of each sort are told apart. Processes come by when they went wrong, so a new one is among them.
const maxProblems = 200

// Verdict is a finding after it has been held against the facts.
type Verdict struct {
	Finding
	// Problems identify what is wrong, the same in every run while it lasts.
	Problems []string
	// Unreported is set if no recent alert has told of one of them at this severity. Histories have another name for it.
	Unreported bool `json:"News"`
}

// Judge holds a planner's finding, if there is one, against the facts. A planner can raise the
// severity that they give, and never lower it.
func (w *Watcher) Judge(ctx context.Context, said *Finding) (v Verdict, err error) {
	f, err := w.gather(ctx, cmp.Or(said, &Finding{}).Run)
	if err != nil {
		return v, err
	}
	v = f.verdict(said)
	v.Unreported, err = w.isUnreported(ctx, w.DB, "", v)
	return v, err
}

// gather reads all the facts. With a run, it may reuse what the doctor found for that.
func (w *Watcher) gather(ctx context.Context, run string) (f facts, err error) {
	if err := errors.Join(w.troubled(ctx, &f, maxProblems, true), w.partners(ctx, &f)); err != nil {
		return f, err
	}
	found, failure := w.examine(ctx, run)
	if f.DoctorCount, f.Doctor = found.Count, found.Findings; failure != nil {
		f.Error = "the doctor failed"
	}
	return f, nil
}

// ownFinding is the problem of a worry that only the planner has. A model words it differently each time.
const ownFinding = "the planner's own finding"

func (s summary) problem() string                { return string(s.Reference) + " wait " + s.waitID }
func doctorProblem(d doctor.Finding) string      { return string(d.Check) + " " + d.Subject }
func partnerProblem(p store.PartnerCalls) string { return "partner " + string(p.Partner) }

func (f facts) verdict(said *Finding) Verdict {
	v := Verdict{Finding: f.Finding()}
	if said != nil && said.Severity >= v.Severity {
		v.Finding = *said
	}
	if f.Error != "" {
		v.Problems = []string{f.Error}
	}
	var ids []string
	for _, p := range slices.Concat(f.Failed, f.Overdue) {
		v.Problems, ids = append(v.Problems, p.problem()), append(ids, p.ID)
	}
	if len(ids) > 0 {
		v.Text += " See " + strings.Join(ids[:min(5, len(ids))], ", ") + "."
	}
	for _, d := range f.Doctor {
		v.Problems = append(v.Problems, doctorProblem(d))
	}
	for _, p := range f.failingPartners() {
		v.Problems = append(v.Problems, partnerProblem(p))
	}
	if len(v.Problems) == 0 {
		v.Problems = []string{ownFinding}
	}
	return v
}

func (w *Watcher) isUnreported(ctx context.Context, q store.Querier, by process.Reference, v Verdict) (bool, error) {
	for _, problem := range v.Problems {
		told, err := store.One(ctx, q, store.Value[bool], `SELECT EXISTS (SELECT 1 FROM alerted
			WHERE problem = $1 AND severity >= $2 AND told_at > $3 AND reference <> $4)`,
			problem, int32(v.Severity), time.Now().Add(-w.Config.RemindAfter).UnixMicro(), by)
		if err != nil || !told {
			return true, err
		}
	}
	return false, nil
}

// Slack reads these three as markup, such as a call to the whole channel.
var slackText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// Post sends the alert, unless another run has told of its problems meanwhile.
func (w *Watcher) Post(ctx context.Context, id process.ID, reference process.Reference, v Verdict) (pb.Alert, error) {
	if w.Config.AlertURL == "" {
		return pb.Alert_ALERT_UNDELIVERED, nil
	}
	if unreported, err := w.isUnreported(ctx, w.DB, reference, v); err != nil || !unreported {
		return pb.Alert_ALERT_ALREADY_POSTED, err
	}
	text := slackText.Replace(fmt.Sprintf("Sluice, %s: %s (watcher run %s)", process.Word(v.Severity), v.Text, id))
	body := map[string]any{"text": text, "mrkdwn": false, "unfurl_links": false}
	if err := (partner.Client{URL: string(w.Config.AlertURL)}).Post(ctx, "", http.Header{"Idempotency-Key": {string(reference)}}, body, nil); err != nil {
		return pb.Alert_ALERT_UNDELIVERED, err
	}
	// Noting it only now may alert twice after a crash. Noting it first might never alert.
	return pb.Alert_ALERT_POSTED, w.DB.Write(ctx, func(tx store.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM alerted WHERE told_at <= $1`, time.Now().Add(-w.Config.RemindAfter).UnixMicro())
		for _, problem := range v.Problems {
			_, failed := tx.ExecContext(ctx, `INSERT INTO alerted (problem, severity, reference, told_at) VALUES ($1, $2, $3, $4)
				ON CONFLICT (problem) DO UPDATE SET severity = $2, reference = $3, told_at = $4`, problem, int32(v.Severity), reference, time.Now().UnixMicro())
			err = cmp.Or(err, failed)
		}
		return err
	})
}
