// Package passbook shows an account to people: its entries with who and what they were for, and its statements.
package passbook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// These keep a page small, whatever a bank has sent. A payment's own texts always fit.
const (
	maxDescription = 600
	maxName        = 140
)

// plainWords describe an entry of which no process has more to say.
var plainWords = map[pb.EntryKind]string{
	pb.EntryKind_ENTRY_KIND_OPENING:    "Account opened",
	pb.EntryKind_ENTRY_KIND_HOLD:       "Held for a payment",
	pb.EntryKind_ENTRY_KIND_RELEASE:    "Released from a payment",
	pb.EntryKind_ENTRY_KIND_POST:       "Payment",
	pb.EntryKind_ENTRY_KIND_PAY_IN:     "Pay-in",
	pb.EntryKind_ENTRY_KIND_RETURN:     "Return",
	pb.EntryKind_ENTRY_KIND_CORRECTION: "Correction",
	pb.EntryKind_ENTRY_KIND_BLOCK:      "Blocked, and not paid",
	pb.EntryKind_ENTRY_KIND_TRANSFER:   "Transfer between own accounts",
}

// Entries lists what a search finds, in the words that a reader may see.
func Entries(ctx context.Context, db *store.DB, reader process.Caller, search ledger.Search, limit int) ([]*pb.Entry, error) {
	rows, err := find(ctx, db, reader, search, limit)
	entries := make([]*pb.Entry, len(rows))
	for i, r := range rows {
		entries[i] = r.shown
	}
	return entries, err
}

// row is an entry as it is stored and as it is shown, with the process that the reader knows it by, or nil.
type row struct {
	ledger.Found
	shown   *pb.Entry
	process *pb.Status
}

func find(ctx context.Context, db *store.DB, reader process.Caller, search ledger.Search, limit int) ([]row, error) {
	found, err := search.Find(ctx, db, limit)
	if err != nil {
		return nil, err
	}
	p := page{db: db, reader: reader}
	if err := p.load(ctx, found); err != nil {
		return nil, err
	}
	rows := make([]row, len(found))
	for i, e := range found {
		if rows[i], err = p.describe(ctx, e); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// page has the processes behind some entries.
type page struct {
	db        *store.DB
	reader    process.Caller
	processes map[process.Reference]*pb.Status
}

// load passes over a damaged record: its money must still be listed.
func (p *page) load(ctx context.Context, entries []ledger.Found) error {
	var references []process.Reference
	for _, e := range entries {
		references = append(references, e.Reference, e.Returns)
	}
	slices.Sort(references)
	records, err := p.db.Entries(ctx, slices.Compact(references))
	p.processes = make(map[process.Reference]*pb.Status, len(records))
	for _, r := range records {
		if r.Damage == nil {
			p.processes[process.ReferenceOf(r.Status)] = process.Show(r.Status, p.reader, time.Now())
		}
	}
	return err
}

func (p *page) sees(s *pb.Status) bool {
	key := process.KeyOf(s)
	return p.reader.IsStaff() || key.Org == p.reader.Org && !key.Hidden
}

// words are empty unless the reader may know them.
func (p *page) words(s *pb.Status, e *pb.Entry) process.EntryWords {
	if s != nil {
		if words := process.EntryWordsOf(s, e); p.sees(s) || words.StandIn != "" {
			return words
		}
	}
	return process.EntryWords{}
}

func (p *page) describe(ctx context.Context, e ledger.Found) (row, error) {
	r := row{Found: e, shown: e.Proto()}
	maker := p.processes[e.Reference]
	words, returned := p.words(maker, r.shown), p.words(p.processes[e.Returns], r.shown)
	r.shown.Description = cmp.Or(oneLine(words.Description, maxDescription), plainWords[e.Kind])
	r.shown.Counterparty = oneLine(cmp.Or(words.Counterparty, returned.Counterparty), maxName)
	r.shown.CounterpartyAccount = oneLine(cmp.Or(words.CounterpartyAccount, returned.CounterpartyAccount), maxName)
	if maker != nil && p.sees(maker) {
		r.process = maker
	} else if words.StandIn != "" {
		// Money that the release directed has none.
		standIn, err := p.db.Record(ctx, process.Key{Org: e.Account.Org, ID: words.StandIn})
		if _, damaged := errors.AsType[*store.DamageError](err); err != nil && !damaged && !errors.Is(err, store.ErrNotFound) {
			return r, err
		}
		r.process = standIn.Status
	}
	r.shown.ProcessOrg, r.shown.ProcessId = r.process.GetOrg(), r.process.GetId()
	return r, nil
}

func oneLine(text string, letters int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.TrimSpace(fmt.Sprintf("%.*s", letters, strings.Join(words, " ")))
}
