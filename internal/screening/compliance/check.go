// Package compliance screens a party, and keeps what analysts have said: the hits that they have cleared, and the
// bank accounts that have had one.
package compliance

import (
	"context"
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

// Subject is a party, and the process that it is in.
type Subject struct {
	Reference process.Reference
	Party     process.Party
}

// finding is a hit, and whom it is on.
type finding struct {
	Payee
	hit *pb.Hit
}

// Check is CheckAll for one party.
func (c Checker) Check(ctx context.Context, org process.Org, reference process.Reference, party process.Party) (*pb.Findings, error) {
	all, err := c.CheckAll(ctx, org, []Subject{{reference, party}})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// CheckAll returns all hits on each of some parties in an org's processes. One that an analyst has cleared says so.
// The open hits of a payee stay on its account until an analyst has judged them. They hold up the set's other payments
// to that account too, whichever stands first.
func (c Checker) CheckAll(ctx context.Context, org process.Org, subjects []Subject) ([]*pb.Findings, error) {
	all, err := c.listed(ctx, subjects)
	if err != nil {
		return nil, err
	}
	var own []finding
	for i, s := range subjects {
		own = append(own, Payee{s.Party.Account, s.Reference}.has(all[i].GetHits())...)
	}
	if err := applyClearances(ctx, c.DB, org, own); err != nil {
		return nil, err
	}
	if open := slices.DeleteFunc(own, func(f finding) bool { return f.Account == "" || f.hit.GetCleared() != nil }); len(open) > 0 {
		if err := c.DB.Write(ctx, func(tx store.Tx) error { return flagAll(ctx, tx, org, open) }); err != nil {
			return nil, err
		}
	}
	if err := c.inherit(ctx, org, subjects, all); err != nil {
		return nil, err
	}
	return all, nil
}

// listed holds parties against the lists and the countries.
func (c Checker) listed(ctx context.Context, subjects []Subject) ([]*pb.Findings, error) {
	hits, version, err := c.screen(ctx, subjects)
	if err != nil {
		return nil, err
	}
	all := make([]*pb.Findings, len(subjects))
	for i, s := range subjects {
		findings := &pb.Findings{ListVersion: version}
		for _, text := range s.Party.Texts {
			for _, hit := range hits[anywhere(text)] {
				findings.Hits = append(findings.Hits, &pb.Hit{
					Id: hit.ID, List: hit.List, Name: hit.Name, Score: hit.Score, Why: hit.Why, EntryVersion: hit.EntryVersion,
					Field: text.Field, Screened: text.Text, BirthDate: text.BirthDate, ListedBirthDates: hit.BirthDates,
				})
			}
		}
		for _, text := range s.Party.Texts {
			if text.Sort == process.Country && slices.Contains(c.Countries, text.Text) {
				findings.Hits = append(findings.Hits, &pb.Hit{
					Id: "country:" + text.Text, List: "country", Name: text.Text, Score: 1, Why: "the country is in screening.countries",
					EntryVersion: text.Text, Field: text.Field, Screened: text.Text,
				})
			}
		}
		all[i] = findings
	}
	return all, nil
}

// screen asks about each text once, however many parties have it.
func (c Checker) screen(ctx context.Context, subjects []Subject) (_ map[process.Screenable][]screening.Hit, listVersion string, _ error) {
	var texts []process.Screenable
	hits := make(map[process.Screenable][]screening.Hit, 2*len(subjects))
	for _, s := range subjects {
		for _, text := range s.Party.Texts {
			if _, seen := hits[anywhere(text)]; !seen && text.Sort != process.Country {
				hits[anywhere(text)], texts = nil, append(texts, text)
			}
		}
	}
	result, err := c.Screener.Screen(ctx, texts)
	for _, hit := range result.Hits {
		text := anywhere(texts[hit.Text])
		hits[text] = append(hits[text], hit)
	}
	return hits, result.ListVersion, err
}

// anywhere is a text without its field, which does not change what it hits.
func anywhere(text process.Screenable) process.Screenable {
	text.Field = ""
	return text
}
