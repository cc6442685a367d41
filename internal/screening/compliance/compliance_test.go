package compliance_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/screening"
	"github.com/sluice-gateway/sluice/internal/screening/compliance"
)

func TestMain(m *testing.M) { storetest.Main(m) }

const listed, clean, account = "Listed Ltd", "Ada", "FR14"

// desk is a list of one entry, and what analysts have said of it.
type desk struct {
	t       *testing.T
	db      *store.DB
	version string
	asked   []string
}

func newDesk(t *testing.T) *desk {
	t.Helper()
	t.Parallel()
	return &desk{t: t, db: storetest.Open(t), version: "a"}
}

func (d *desk) Screen(_ context.Context, texts []process.Screenable) (screening.Result, error) {
	result := screening.Result{ListVersion: d.version}
	for i, text := range texts {
		if d.asked = append(d.asked, text.Text); text.Text == listed {
			result.Hits = append(result.Hits, screening.Hit{Text: i, ID: "1", Name: listed, EntryVersion: d.version})
		}
	}
	return result, nil
}

// open screens a payment to the account, and returns the hits that hold it up.
func (d *desk) open(org process.Org, payment process.Reference, name string) []*pb.Hit {
	d.t.Helper()
	party := process.Party{Account: account, Texts: []process.Screenable{{Field: "beneficiary.name", Sort: process.Name, Text: name}}}
	found, err := compliance.Checker{Screener: d, DB: d.db}.Check(d.t.Context(), org, payment, party)
	require.NoError(d.t, err)
	return process.Uncleared(found.GetHits())
}

func (d *desk) judge(payment process.Reference, hits []*pb.Hit, verdict pb.Verdict) {
	d.t.Helper()
	require.NotEmpty(d.t, hits)
	decision := &pb.Decision{DecisionId: "d", Verdict: verdict, Comment: "looked into it", Actor: &pb.Actor{Subject: "carol"}, Time: timestamppb.Now()}
	require.NoError(d.t, d.db.Write(d.t.Context(), func(tx store.Tx) error {
		return compliance.Judged(d.t.Context(), tx, "acme", payment, compliance.Payee{Account: account, Payment: payment}, hits, decision)
	}))
}

func (d *desk) clearances(all bool) []*pb.Clearance {
	d.t.Helper()
	found, err := compliance.Clearances(d.t.Context(), d.db, "acme", all, "", 10)
	require.NoError(d.t, err)
	return found
}

func TestAChangedEntryEndsAClearanceAndOpensTheHitAgain(t *testing.T) {
	d := newDesk(t)
	d.judge("p", d.open("acme", "p", listed), process.Approve)
	assert.Empty(t, d.open("acme", "p", listed))
	assert.Empty(t, d.open("acme", "q", clean))

	d.version = "b"
	changed := d.open("acme", "p", listed)
	assert.Len(t, d.open("acme", "q", clean), 1)
	assert.Empty(t, d.clearances(false))
	assert.NotNil(t, d.clearances(true)[0].GetLapsedAt())

	d.judge("p", changed, process.Approve)
	assert.Empty(t, d.open("acme", "r", listed))
	assert.Empty(t, d.open("acme", "q", clean))
}

func TestARevokedClearanceStaysReadable(t *testing.T) {
	d := newDesk(t)
	d.judge("p", d.open("acme", "p", listed), process.Approve)
	require.NoError(t, compliance.Revoke(t.Context(), d.db, "acme", d.clearances(false)[0].GetId(), process.Person{"cora"}))
	assert.Len(t, d.open("acme", "q", listed), 1)
	assert.Empty(t, d.clearances(false))
	revoked := d.clearances(true)[0]
	assert.Equal(t, []string{"cora", "looked into it", account}, []string{revoked.GetRevokedBy(), revoked.GetComment(), revoked.GetAccount()})
}

func TestOnlyAnAnalystWhoSawTheConfirmationClearsIt(t *testing.T) {
	d := newDesk(t)
	first, second := d.open("acme", "p", listed), d.open("acme", "q", listed)
	assert.Empty(t, d.open("other", "r", clean))
	d.judge("p", first, process.Reject)
	assert.Len(t, d.open("other", "r", clean), 1)

	d.judge("q", second, process.Approve)
	again := d.open("acme", "q", listed)
	require.Len(t, again, 1)
	assert.True(t, again[0].GetConfirmed())
	d.judge("q", again, process.Approve)
	assert.Empty(t, d.open("acme", "s", listed))
	assert.Len(t, d.open("acme", "s", clean), 1)
	assert.Len(t, d.open("other", "r", clean), 1)
}

func TestASetIsScreenedAsItsPartiesWouldBe(t *testing.T) {
	d := newDesk(t)
	d.judge("old", d.open("acme", "old", listed), process.Approve)
	row := func(payment process.Reference, account, name, memo string) compliance.Subject {
		return compliance.Subject{Reference: payment, Party: process.Party{Account: account, Texts: []process.Screenable{
			{Field: "beneficiary.name", Sort: process.Name, Text: name}, {Field: "memo", Sort: process.Prose, Text: memo},
		}}}
	}
	rows := []compliance.Subject{
		row("before", "DE1", "Bo", "Pay"), row("hit", "DE1", listed, listed), row("after", "DE1", clean, "Pay"),
		row("elsewhere", "DE2", clean, "Pay"), row("cleared", account, listed, "Pay"), row("second", "DE3", listed, "Pay"),
	}
	for range 2 {
		d.asked = nil
		all, err := compliance.Checker{Screener: d, DB: d.db}.CheckAll(t.Context(), "acme", rows)
		require.NoError(t, err)
		held := map[process.Reference][]string{}
		for i, found := range all {
			for _, hit := range process.Uncleared(found.GetHits()) {
				held[rows[i].Reference] = append(held[rows[i].Reference], hit.GetField()+" "+hit.GetScreened()+" "+hit.GetEarlierPayment())
			}
		}
		assert.Equal(t, map[process.Reference][]string{
			"before": {"beneficiary Bo hit"}, "after": {"beneficiary Ada hit"},
			"hit": {"beneficiary.name Listed Ltd ", "memo Listed Ltd "}, "second": {"beneficiary.name Listed Ltd "},
		}, held)
		assert.NotNil(t, all[4].GetHits()[0].GetCleared())
		assert.Equal(t, []string{"Bo", "Pay", listed, listed, clean}, d.asked, "a text is matched once as a name, and once as prose")
	}
}
