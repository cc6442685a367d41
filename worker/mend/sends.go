package mend

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/sluice-gateway/sluice/activities"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/telemetry"
	"github.com/sluice-gateway/sluice/internal/platform/temporalclient"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
	"github.com/sluice-gateway/sluice/internal/rails/rail"
	"github.com/sluice-gateway/sluice/internal/rails/transfer"
)

// express counts a step whose result is unknown as one that reserved and sent. The rail is then asked before
// anything is sent or released.
func (s stores) express(p *subject, step *temporalclient.Step) (writes []write, err error) {
	var order transfer.Order
	var payee process.Party
	var progress activities.Progress
	if err := cmp.Or(step.Arguments(&order, &payee), step.Result(&progress)); err != nil {
		return nil, err
	}
	if !step.Completed {
		progress.Receipt.At, progress.Committed = step.Scheduled, step.Scheduled
	}
	if step.Name == "ReserveScreenSubmit" && (!step.Completed || progress.Receipt.Result == ledger.Reserved) {
		writes = append(writes, write{p, progress.Receipt.At, func(ctx context.Context) error {
			receipt, err := (&activities.Ledger{DB: s.db}).Reserve(ctx, order.Hold)
			return cmp.Or(err, sameResult(step, progress.Receipt, receipt))
		}})
	}
	if progress.Committed.IsZero() {
		return append(writes, s.flag(p, step, payee, progress.Findings)...), nil
	}
	return append(writes, s.send(p, progress.Committed, *cmp.Or(progress.Answer, &rail.Answer{}))...), nil
}

// send notes that a partner may have been sent something. The answer is empty if none is known.
func (s stores) send(p *subject, at time.Time, answer rail.Answer) []write {
	if answer.State == rail.Withheld {
		return nil
	}
	return []write{{p, at, func(ctx context.Context) error {
		return s.db.Write(ctx, func(tx store.Tx) error { return s.noteSend(ctx, tx, p.live, at, answer) })
	}}}
}

func (s stores) noteSend(ctx context.Context, tx store.Tx, of *pb.Status, at time.Time, answer rail.Answer) error {
	reference, partner := process.ReferenceOf(of), process.Partner(cmp.Or(of.GetPayment().GetRail(), of.GetOnboarding().GetVerifier()))
	lost, err := transfer.NoteSubmission(ctx, tx, reference, partner, at)
	files := s.config.Partners[partner].Files
	if err != nil || files == nil || !lost && !answer.Known() {
		return err
	}
	return filerail.PutBack(ctx, tx, partner, *files, reference, answer)
}

// rails are only ever asked.
func (s stores) rails() (map[process.Partner]rail.Rail, error) {
	rails := map[process.Partner]rail.Rail{}
	for name, p := range s.config.Partners {
		if p.Files == nil {
			rails[name] = rail.NewHTTP(p.URL, string(p.APIKey), p.KeyLife)
			continue
		}
		// New folders would remember no file.
		_, err := os.Stat(p.Files.WithDefaults().Drafts)
		if err == nil {
			rails[name], err = filerail.New(s.db, s.config.Banks().Named(name), *p.Files, telemetry.Quiet().Log)
		}
		if err != nil {
			return nil, fmt.Errorf("mend where a worker has the folders of %s: %w", name, err)
		}
	}
	return rails, nil
}
