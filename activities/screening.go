package activities

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/sluice-gateway/sluice/internal/kinds/cases"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Screening checks parties against the sanctions lists, and keeps what analysts say of the hits.
type Screening struct {
	Screener  screening.Screener
	DB        *store.DB
	Countries []string
	Calls     *Calls
}

// Screen checks one party.
func (s *Screening) Screen(ctx context.Context, org process.Org, reference process.Reference, party process.Party) (*pb.Findings, error) {
	all, err := s.checkAll(ctx, org, []compliance.Subject{{Reference: reference, Party: party}})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// checkAll gives the findings of each party. Give it at most atOnce of them.
func (s *Screening) checkAll(ctx context.Context, org process.Org, subjects []compliance.Subject) (all []*pb.Findings, err error) {
	err = s.Calls.call(ctx, matching, "screening", func() (err error) {
		all, err = compliance.Checker{Screener: s.Screener, DB: s.DB, Countries: s.Countries}.CheckAll(ctx, org, subjects)
		return err
	})
	return all, err
}

func (s *Screening) atOnce() int { return screening.AtOnce(s.Screener) }

// Screened is the result for the first Count of some parties.
type Screened struct {
	Count    int
	Findings *pb.Findings
}

// ScreenNames checks one party after another, until one fails or a second has passed. It fails only if the
// first does, so that a slow partner, or one with a rate limit, still gets through them all in the end.
func (s *Screening) ScreenNames(ctx context.Context, org process.Org, parties []process.Party, reference process.Reference) (Screened, error) {
	done := Screened{Findings: &pb.Findings{}}
	for began := time.Now(); done.Count < len(parties) && time.Since(began) < time.Second; done.Count++ {
		found, err := s.Screen(ctx, org, reference, parties[done.Count])
		if err != nil && done.Count == 0 {
			heed(&err)
			return Screened{}, err
		} else if err != nil {
			break
		}
		proto.Merge(done.Findings, found)
	}
	return done, nil //nolint:nilerr // the party that failed is the first of the next call
}

// Remember stores an analyst's verdict on some hits.
func (s *Screening) Remember(ctx context.Context, org process.Org, reference process.Reference, judged *pb.Findings, by *pb.Decision, payee compliance.Payee) error {
	return s.DB.Write(ctx, func(tx store.Tx) error {
		return compliance.Judged(ctx, tx, org, reference, payee, judged.GetHits(), by)
	})
}

// ReportHits opens a case for hits that a process cannot put to an analyst itself: it has ended, or is past its review.
func (s *Screening) ReportHits(ctx context.Context, about *pb.Status, found *pb.Findings) error {
	kind, org, reference := process.KindOf(about), process.Org(about.GetOrg()), process.ReferenceOf(about)
	id, standing := process.DerivedID("hit", about.GetReference()), "ended "+process.Word(about.GetState())+" with"
	if !process.Ended(about) {
		// It may be screened again and again, and the same hits open one case.
		sum := sha256.New()
		for _, hit := range found.GetHits() {
			sum.Write(fmt.Appendln(nil, hit.GetId(), hit.GetEntryVersion(), hit.GetConfirmed()))
		}
		id, standing = process.DerivedID("hit", about.GetReference(), fmt.Sprintf("%.4x", sum.Sum(nil))), "was not sent again, as it has"
	}
	file := &pb.Case{
		Title: fmt.Sprintf("The %s %s %s a hit: %s", kind.Traits().Word, about.GetId(), standing, kind.Summary(about)),
		About: about.GetId(), AboutReference: about.GetReference(), PayeeAccount: kind.Review(about).Account,
		Hits: found.GetHits(), ListVersion: found.GetListVersion(),
	}
	return s.DB.Write(ctx, func(tx store.Tx) error {
		if err := compliance.Flag(ctx, tx, org, compliance.Payee{Account: file.GetPayeeAccount(), Payment: reference}, file.GetHits()); err != nil {
			return err
		}
		_, err := tx.Claim(ctx, cases.ForHits(org, id, file, about.GetPolicy().GetComplianceTimeout().AsDuration()))
		return err
	})
}
