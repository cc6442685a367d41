package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// The errors of Accept. Neither has changed anything, so the transaction may go on.
var (
	ErrIDReused = errors.New("the decision's id was used with other content")
	ErrNoRoom   = errors.New("the process takes no more decisions")
)

// Accept is AcceptAll for one.
func (tx Tx) Accept(ctx context.Context, reference process.Reference, d *pb.Decision) (Record, *pb.Decision, error) {
	all, err := tx.AcceptAll(ctx, []Offer{{Reference: reference, Decision: d}})
	if err != nil {
		return Record{}, d, err
	}
	return all[0].Record, all[0].Decision, all[0].Err
}

// Offer is a decision that has yet to be accepted.
type Offer struct {
	Reference process.Reference
	Decision  *pb.Decision
	// PartnerWait, if it is set, makes a process whose partner answers another wait count as not found.
	PartnerWait pb.Wait
}

// Acceptance is what came of an offer.
type Acceptance struct {
	Record   Record
	Decision *pb.Decision
	// Err is ErrNotFound, ErrIDReused or ErrNoRoom.
	Err error
}

// AcceptAll is how every decision comes in. It stamps and stores each under its record's lock, in their order, and returns
// the record with it. A decision that was accepted before comes back as it stands. One that is pending has yet to be signalled.
func (tx Tx) AcceptAll(ctx context.Context, offers []Offer) ([]Acceptance, error) {
	references := make([]process.Reference, len(offers))
	for i, o := range offers {
		references[i] = o.Reference
	}
	slices.Sort(references)
	locked, err := tx.LockAll(ctx, slices.Compact(references))
	if err != nil {
		return nil, err
	}
	records := make(map[process.Reference]Record, len(locked))
	for _, record := range locked {
		records[process.ReferenceOf(record.Status)] = record
	}
	all, stamps := make([]Acceptance, len(offers)), map[process.Reference]time.Time{}
	var fresh []Acceptance
	for i, o := range offers {
		record, found := records[o.Reference]
		if !found || o.PartnerWait != 0 && o.PartnerWait != process.TraitsOf(record.Status).PartnerWait {
			all[i] = Acceptance{Decision: o.Decision, Err: ErrNotFound}
			continue
		}
		// A record's decisions are read in the order of their stamps' microseconds.
		stamps[o.Reference] = slices.MaxFunc([]time.Time{time.Now(), stamps[o.Reference].Add(time.Microsecond)}, time.Time.Compare)
		var isNew bool
		if all[i], isNew = record.admit(o.Decision, stamps[o.Reference]); isNew {
			fresh = append(fresh, all[i])
		}
	}
	return all, tx.keepAll(ctx, fresh)
}

// admit adds a decision to the record, unless it is known or refused.
func (r Record) admit(d *pb.Decision, at time.Time) (_ Acceptance, isNew bool) {
	if known := process.Find(r.Status, d); known != nil {
		if !process.SameDecision(known, d) {
			return Acceptance{r, d, ErrIDReused}, false
		}
		return Acceptance{r, known, nil}, false
	}
	d.Reference, d.Time, d.Outcome = r.GetReference(), timestamppb.New(at), process.Pending
	if !process.HasRoomFor(r.Status, d) {
		return Acceptance{r, d, ErrNoRoom}, false
	}
	r.Decisions = append(r.Decisions, d)
	r.judgeIfEnded(d)
	return Acceptance{r, d, nil}, true
}

// judgeIfEnded stands in for the workflow that an ended process no longer has.
func (r Record) judgeIfEnded(d *pb.Decision) {
	if process.Ended(r.Status) {
		d.Outcome, d.Refusal = process.Judge(r.Status, d)
	}
}

// Keep stores a pending decision of a locked record, and judges it if the process has ended.
func (tx Tx) Keep(ctx context.Context, record Record, d *pb.Decision) error {
	record.judgeIfEnded(d)
	return tx.keepAll(ctx, []Acceptance{{Record: record, Decision: d}})
}

func (tx Tx) keepAll(ctx context.Context, all []Acceptance) error {
	addressed := make([]Addressed, len(all))
	for i, a := range all {
		addressed[i] = Addressed{process.ReferenceOf(a.Record.Status), a.Decision, process.Carrier(a.Record.Status)}
	}
	if err := tx.PutDecisions(addressed); err != nil {
		return err
	}
	for _, a := range all {
		if a.Decision.GetChange() != nil {
			if err := tx.announce(ctx, a.Record.Status); err != nil {
				return err
			}
		}
		if err := tx.ClaimCases(ctx, a.Record.Status); err != nil {
			return err
		}
	}
	return nil
}
