// Package compliance screens a party, and keeps what analysts have said: the hits that they have cleared, and the
// bank accounts that have had one.
package compliance

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
)

// Checker screens parties.
type Checker struct {
	Screener screening.Screener
	DB       *store.DB
	// Countries are a hit wherever they are named.
	Countries []string
}

// Check returns all hits on a party in a process of an org's. One that an analyst has cleared says so.
// The open hits of a payee stay on its account until an analyst has judged them.
func (c Checker) Check(ctx context.Context, org process.Org, reference process.Reference, party process.Party) (*pb.Findings, error) {
	findings, err := c.listed(ctx, party)
	if err != nil {
		return nil, err
	}
	for _, hit := range findings.GetHits() {
		if hit.Cleared, err = clearanceOf(ctx, c.DB, org, party.Account, hit); err != nil {
			return nil, err
		}
	}
	if party.Account == "" {
		return findings, nil
	}
	if open := process.Uncleared(findings.GetHits()); len(open) > 0 {
		if err := c.DB.Write(ctx, func(tx store.Tx) error { return Flag(ctx, tx, org, Payee{party.Account, reference}, open) }); err != nil {
			return nil, err
		}
	}
	earlier, err := c.inherited(ctx, org, reference, party, findings.GetHits())
	findings.Hits = append(findings.Hits, earlier...)
	return findings, err
}

// listed holds a party against the lists and the countries.
func (c Checker) listed(ctx context.Context, party process.Party) (*pb.Findings, error) {
	texts := slices.DeleteFunc(slices.Clone(party.Texts), func(t process.Screenable) bool { return t.Sort == process.Country })
	result, err := c.Screener.Screen(ctx, texts)
	if err != nil {
		return nil, err
	}
	findings := &pb.Findings{ListVersion: result.ListVersion}
	for _, hit := range result.Hits {
		text := texts[hit.Text]
		findings.Hits = append(findings.Hits, &pb.Hit{
			Id: hit.ID, List: hit.List, Name: hit.Name, Score: hit.Score, Why: hit.Why, EntryVersion: hit.EntryVersion,
			Field: text.Field, Screened: text.Text, BirthDate: text.BirthDate, ListedBirthDates: hit.BirthDates,
		})
	}
	for _, text := range party.Texts {
		if text.Sort == process.Country && slices.Contains(c.Countries, text.Text) {
			findings.Hits = append(findings.Hits, &pb.Hit{
				Id: "country:" + text.Text, List: "country", Name: text.Text, Score: 1, Why: "the country is in screening.countries",
				EntryVersion: text.Text, Field: text.Field, Screened: text.Text,
			})
		}
	}
	return findings, nil
}

// Judged stores what follows from an analyst's verdict on some hits, in the process with a reference.
func Judged(ctx context.Context, tx store.Tx, org process.Org, reference process.Reference, payee Payee, hits []*pb.Hit, d *pb.Decision) error {
	if err := judgeFlags(ctx, tx, org, payee, hits, d); err != nil {
		return err
	}
	reason := process.Tidy(d.GetComment(), process.MaxMemo)
	if d.GetVerdict() != process.Approve || d.GetOnce() || !process.IsName(reason) {
		return nil
	}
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
