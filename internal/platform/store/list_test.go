package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAListByKindOrStateIsTheNewestOrOldestThatFit(t *testing.T) {
	t.Parallel()
	db, random, kinds, states := storetest.Open(t), rand.New(rand.NewPCG(1, 2)), process.KindEnums(), process.States()
	var newestFirst []*pb.Status
	write(t, db, func(tx store.Tx) error {
		for i := range 300 {
			s := payment([]string{"acme", "other"}[random.IntN(2)], fmt.Sprint(i))
			s.Kind, s.State = kinds[random.IntN(len(kinds))], states[random.IntN(len(states))]
			if s.GetKind() == pb.Kind_KIND_PAYMENT {
				s.Reference, s.StartedAt = string(process.PaymentReference(process.KeyOf(s))), timestamppb.Now()
			}
			newestFirst = slices.Insert(newestFirst, 0, s)
			if _, err := tx.Claim(t.Context(), s); err != nil {
				return err
			}
		}
		return nil
	})

	const limit = 8
	for range 200 {
		f := store.Filter{
			Org: []process.Org{"", "acme"}[random.IntN(2)], State: pb.State(random.IntN(2) * random.IntN(len(states)+1)),
			Kinds: kinds[2:][:random.IntN(3)], WithHidden: random.IntN(2) == 0, Before: process.PositionOf(newestFirst[random.IntN(200)]),
		}
		inOrder := slices.Clone(newestFirst)
		if f.OldestFirst = random.IntN(2) == 0; f.OldestFirst {
			slices.Reverse(inOrder)
		}
		if last := random.IntN(200); last < 100 {
			f, inOrder = f.Past(process.PositionOf(inOrder[last])), inOrder[last+1:]
		}
		var want, got []string
		for _, s := range inOrder {
			if len(want) < limit && (f.Org == "" || s.GetOrg() == string(f.Org)) && (f.State == 0 || s.GetState() == f.State) &&
				(len(f.Kinds) == 0 || slices.Contains(f.Kinds, s.GetKind())) && (f.WithHidden || !process.KeyOf(s).Hidden) && process.PositionOf(s) < f.Before {
				want = append(want, s.GetId())
			}
		}
		records, err := db.List(t.Context(), f, limit)
		require.NoError(t, err)
		for _, record := range records {
			got = append(got, record.GetId())
		}
		require.Equal(t, want, got, "%+v", f)
	}
}
