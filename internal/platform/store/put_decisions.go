package store

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// PutDecisions stores decisions, or their new outcomes. One that is pending is owed to its workflow, unless a batch will fetch it.
func (tx Tx) PutDecisions(all []Addressed) error {
	var unwritable error
	set := Given(all, "reference, actor, id, stamped_at, pending, batch, decision", func(a Addressed) []any {
		d := a.Decision
		blob, err := proto.Marshal(d)
		if unwritable = cmp.Or(unwritable, err); d.GetOutcome() != process.Pending {
			a.Batch = ""
		}
		return []any{a.Reference, process.ActorKey(d.GetActor()), d.GetDecisionId(), d.GetTime().AsTime().UnixMicro(), d.GetOutcome() == process.Pending, a.Batch, blob}
	})
	if unwritable != nil {
		return unwritable
	}
	tx.Queue(set.Do(tx, `INSERT INTO decisions (reference, actor, id, stamped_at, pending, undelivered, batch, decision)
		SELECT reference, actor, id, stamped_at, pending, pending AND batch = '', batch, decision FROM given WHERE TRUE
		ON CONFLICT (reference, actor, id) DO UPDATE
		SET pending = excluded.pending, undelivered = excluded.undelivered, batch = excluded.batch, decision = excluded.decision`))
	return nil
}

func decisionsOf(statuses ...*pb.Status) (all []Addressed) {
	for _, s := range statuses {
		for _, d := range s.GetDecisions() {
			all = append(all, Addressed{process.ReferenceOf(s), d, process.Carrier(s)})
		}
	}
	return all
}
