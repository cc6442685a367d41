package compliance

import (
	"context"
	"crypto/sha256"
	"fmt"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Judged stores what follows from an analyst's verdict on some hits, in the process with a reference.
func Judged(ctx context.Context, tx store.Tx, org process.Org, reference process.Reference, payee Payee, hits []*pb.Hit, d *pb.Decision) error {
	if err := judgeFlags(ctx, tx, org, payee, hits, d); err != nil {
		return err
	}
	if !process.Remembered(d) {
		return nil
	}
	reason := process.Tidy(d.GetComment(), process.MaxMemo)
	for i, hit := range hits {
		id := fmt.Sprintf("%s-%d", reference, i+1)
		// A process may be reviewed more than once. The release's hits have no field, and keep the ids that it
		// gave their clearances, so that mending a restore does not bring back one that was revoked.
		if hit.GetField() != "" {
			id += fmt.Sprintf("-%.3x", sha256.Sum256(fmt.Append(nil, d.GetDecisionId(), d.GetTime().AsTime().UnixNano())))
		}
		if err := putClearance(ctx, tx, org, &pb.Clearance{
			Id: id, Name: hit.GetScreened(), HitId: hit.GetId(), EntryVersion: hit.GetEntryVersion(), Account: payee.Account,
			Reference: string(reference), ClearedBy: d.GetActor().GetSubject(), Comment: reason, Time: d.GetTime(),
			DespiteConfirmed: hit.GetConfirmed(),
		}); err != nil {
			return err
		}
	}
	return nil
}
