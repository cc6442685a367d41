package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// Screening checks names against the sanctions list, and remembers what analysts have cleared.
type Screening struct {
	Screener screening.Screener
	DB       *store.DB
	Calls    *Calls
}

// Screen checks one name. A hit that was cleared for the org before says so.
func (s *Screening) Screen(ctx context.Context, org process.Org, name string) (_ *pb.Findings, err error) {
	defer s.Calls.count(ctx, "screening", &err)
	result, err := s.Screener.Screen(ctx, name)
	if err != nil {
		return nil, err
	}
	findings := &pb.Findings{ListVersion: result.ListVersion}
	for _, hit := range result.Hits {
		cleared, err := s.DB.Clearance(ctx, org, name, hit.ID)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		findings.Hits = append(findings.Hits, &pb.Hit{Id: hit.ID, Name: hit.Name, Score: hit.Score, Screened: name, Why: hit.Why, Cleared: cleared})
	}
	return findings, nil
}

// Screened is the result for the first Count of some names.
type Screened struct {
	Count    int
	Findings *pb.Findings
}

// ScreenNames checks one name after another, until one fails or a second has passed. It fails only if the
// first does, so that a slow partner, or one with a rate limit, still gets through them all in the end.
func (s *Screening) ScreenNames(ctx context.Context, org process.Org, names []string) (Screened, error) {
	done := Screened{Findings: &pb.Findings{}}
	for began := time.Now(); done.Count < len(names) && time.Since(began) < time.Second; done.Count++ {
		found, err := s.Screen(ctx, org, names[done.Count])
		if err != nil && done.Count == 0 {
			heed(&err)
			return Screened{}, err
		} else if err != nil {
			break
		}
		proto.Merge(done.Findings, found)
	}
	return done, nil //nolint:nilerr // the name that failed is the first of the next call
}

// Remember stores the clearance of each hit.
func (s *Screening) Remember(ctx context.Context, org process.Org, reference process.Reference, cleared *pb.Findings, by *pb.Decision) error {
	return s.DB.Write(ctx, func(tx store.Tx) error {
		for i, hit := range cleared.GetHits() {
			if err := tx.PutClearance(ctx, org, &pb.Clearance{
				Id: fmt.Sprintf("%s-%d", reference, i+1), Name: hit.GetScreened(), HitId: hit.GetId(), Reference: string(reference),
				ClearedBy: by.GetActor().GetSubject(), Comment: process.Tidy(by.GetComment(), process.MaxMemo), Time: by.GetTime(),
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
