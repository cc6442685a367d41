package passbook

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Statement is an account's booked money over some days. It goes by the entries that the account had when it was
// read, so its lines lead from its opening to its closing balance whatever is booked meanwhile.
type Statement struct {
	Account ledger.Account
	Days    ledger.Period
}

// Heading is all of it but the lines.
func (s Statement) Heading(ctx context.Context, db *store.DB, holder string) (*pb.AccountStatement, error) {
	opening, err := s.Account.BookedBefore(ctx, db, s.Days.From)
	if err != nil {
		return nil, err
	}
	closing, err := s.Account.BookedBefore(ctx, db, s.Days.Until)
	return &pb.AccountStatement{
		Org: string(s.Account.Org), Account: string(s.Account.ID), Holder: holder,
		From: s.Days.From.UTC().Format(time.DateOnly), To: s.Days.Until.UTC().Add(-day).Format(time.DateOnly),
		OpeningBalance: opening.Proto(), ClosingBalance: closing.Proto(), CreatedAt: timestamppb.Now(),
	}, err
}

// Lines lists those whose numbers are above one. Staff may hand a customer's statement on, so it has the
// customer's words whoever asks.
func (s Statement) Lines(ctx context.Context, db *store.DB, caller process.Caller, above int64, limit int) ([]*pb.StatementLine, error) {
	if s.Account.Org != process.Platform {
		caller = process.Caller{Org: s.Account.Org}
	}
	rows, err := find(ctx, db, caller, ledger.Search{Account: s.Account.Key, Period: s.Days, Above: above, Through: s.Account.Entries, OnlyBooked: true}, limit)
	lines := make([]*pb.StatementLine, len(rows))
	for i, r := range rows {
		lines[i] = &pb.StatementLine{
			Number: r.Number, Time: r.shown.GetTime(), Kind: r.Kind, Amount: r.Booked().Proto(),
			Description: r.shown.GetDescription(), Counterparty: r.shown.GetCounterparty(), CounterpartyAccount: r.shown.GetCounterpartyAccount(),
			ProcessId: r.process.GetId(), Reference: r.process.GetReference(),
		}
	}
	return lines, err
}
