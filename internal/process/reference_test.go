package process_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// The seed is fixed, so that every run is the same. -rapid.seed=0 picks a random one.
var _ = flag.Set("rapid.seed", "1")

func TestAPaymentsReferenceNeverChanges(t *testing.T) {
	t.Parallel()
	require.EqualValues(t, "SL0DOOSVBT9PQST5HOLCN0AIUF4S", process.PaymentReference(process.Key{Org: "acme", ID: "inv-1042"}))
	require.NotEqual(t, process.PaymentReference(process.Key{Org: "ab", ID: "c"}), process.PaymentReference(process.Key{Org: "a", ID: "bc"}))
}

func TestNumberedItemsBeginAlikeAndCannotBeMistypedForEachOther(t *testing.T) {
	t.Parallel()
	of := func(id string) string {
		return string(process.PaymentReference(process.Key{Org: "acme", ID: process.ID(id)}))
	}
	require.Equal(t, "SL02RVNAN421SURBGB0IDLRLVQTK", of("payroll~e17"))
	const stump = 10
	for row := 2; row < 5000; row++ {
		before, own := of(fmt.Sprint("payroll~row-", row-1)), of(fmt.Sprint("payroll~row-", row))
		require.Regexp(t, "^"+process.QuotedReferencePattern+"$", own)
		require.Less(t, before[:stump], own[:stump])
		require.NotEqual(t, before[stump:stump+8], own[stump:stump+8])
	}
	distinct := map[string]bool{}
	for _, key := range []string{"e", "e0", "e7", "e007", "e99999999999999999998", "e99999999999999999999"} {
		distinct[of("payroll~"+key)] = true
	}
	require.Len(t, distinct, 6)
}

func TestItemsWithLongNumbersDifferInWhatAShortFieldKeeps(t *testing.T) {
	t.Parallel()
	const rows, stump = 5000, 10
	for _, form := range []string{"payroll~2027010%06d", "payroll~inv-99999999999999999999%d", "payroll~%d00000000"} {
		stumps := map[process.Reference]bool{}
		for row := range rows {
			stumps[process.PaymentReference(process.Key{Org: "acme", ID: process.ID(fmt.Sprintf(form, row))})[:stump]] = true
		}
		require.Equal(t, rows, len(stumps), form) //nolint:testifylint // Len would print them all
	}
}

func TestPaymentsCanBeQuotedAndSortByTheirStart(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		startedAt := func(at time.Time) process.Position {
			s := &pb.Status{Org: "acme", Id: rapid.StringMatching(`[a-z0-9]{1,20}`).Draw(t, "id"), StartedAt: timestamppb.New(at)}
			s.Reference = string(process.PaymentReference(process.KeyOf(s)))
			require.Regexp(t, "^"+process.QuotedReferencePattern+"$", s.GetReference())
			return process.PositionOf(s)
		}
		at := time.UnixMicro(rapid.Int64Range(1e15, 4e15).Draw(t, "start"))
		position := startedAt(at)
		require.Less(t, position, startedAt(at.Add(time.Microsecond)))
		require.LessOrEqual(t, process.FirstPositionAt(at), position)
		require.Less(t, position, process.FirstPositionAt(at.Add(time.Millisecond)))
	})
}
