package credits_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/credits"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func part(cents int64, own string) statement.Part {
	return statement.Part{Amount: money.Amount{Minor: cents, Currency: "EUR"}, Detail: statement.Detail{BankReference: own, TransferReference: own}}
}

func entry(cents int64, reference, own string, parts ...statement.Part) statement.Line {
	whole := part(cents, own)
	whole.BankReference = reference
	return statement.Line{Date: time.Unix(0, 0).UTC(), Amount: whole.Amount, Detail: whole.Detail, EntryReference: reference, Parts: parts}
}

func TestAStatementsCreditsAreFoundAsTheyWereBooked(t *testing.T) {
	t.Parallel()
	db := storetest.Open(t)
	details, batch := entry(50, "E9", "", part(20, "T8"), part(30, "T9")), entry(130, "E2", "", part(100, "T1"), part(30, "T2"))
	for _, line := range []statement.Line{details, entry(100, "E1", "T1"), batch} {
		tellings := credits.Tell(line, line.Written())
		for i := range tellings {
			tellings[i] = tellings[i].In("", 1)
		}
		verdicts, err := credits.NewReport(db, "bank").Enter(t.Context(), credits.Entry{Date: line.Date, Parts: tellings})
		require.NoError(t, err)
		for i, p := range line.Written() {
			s := payins.New(&pb.PayIn{
				Rail: "bank", TransferId: string(verdicts[i].Credit), StatementReference: p.BankReference, Amount: p.Amount.Proto(),
			}, process.Rules{})
			s.Entries = []*pb.Entry{{}}
			require.NoError(t, db.Write(t.Context(), func(tx store.Tx) error { _, err := tx.Claim(t.Context(), s); return err }))
		}
	}
	for _, c := range []struct {
		line statement.Line
		want string
	}{
		{details, "0.20 T8, 0.30 T9"},
		{entry(50, "E9", ""), "0.20 T8, 0.30 T9"},
		{batch, "1.00 E1, 0.30 T2"},
		{entry(130, "E2", ""), "1.00 E1, 0.30 T2"},
		{entry(51, "E9", ""), "0.51 E9"},
		{entry(50, "E7", ""), "0.50 E7"},
	} {
		parts, addUp, err := credits.NewBookings(db).Transfers(t.Context(), c.line)
		require.NoError(t, err)
		assert.True(t, addUp)
		var got []string
		for _, p := range parts {
			got = append(got, p.Amount.Value()+" "+p.BankReference)
		}
		assert.Equal(t, c.want, strings.Join(got, ", "))
	}
}
