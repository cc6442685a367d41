package server

import (
	"context"
	"math"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/money/passbook"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListAccounts lists an org's accounts by id.
func (s *Server) ListAccounts(ctx context.Context, req *pb.ListAccountsRequest) (*pb.ListAccountsResponse, error) {
	id := func(a ledger.Account) string { return string(a.ID) }
	accounts, next, err := pageByID(req, id, func(after string, limit int) ([]ledger.Account, error) {
		return ledger.Accounts(ctx, s.db, process.Org(req.GetOrg()), process.AccountID(after), limit)
	})
	if err != nil {
		return nil, err
	}
	res := &pb.ListAccountsResponse{NextPageToken: next, Accounts: make([]*pb.Account, len(accounts))}
	for i, account := range accounts {
		if res.Accounts[i], err = s.showAccount(ctx, account); err != nil {
			return nil, err
		}
	}
	return res, nil
}

// GetAccount reads one account's balances.
func (s *Server) GetAccount(ctx context.Context, req *pb.GetAccountRequest) (*pb.GetAccountResponse, error) {
	account, err := s.account(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	shown, err := s.showAccount(ctx, account)
	return &pb.GetAccountResponse{Account: shown}, err
}

func (s *Server) showAccount(ctx context.Context, account ledger.Account) (shown *pb.Account, err error) {
	shown = account.Proto()
	if shown.Holder, err = s.world.Holder(ctx, account.Key); err != nil || !account.Frozen || !callerOf(ctx).IsStaff() {
		return shown, err
	}
	shown.FrozenBy, err = passbook.FrozenBy(ctx, s.db, account.Key)
	return shown, err
}

// ListEntries lists an account's entries, newest first.
func (s *Server) ListEntries(ctx context.Context, req *pb.ListEntriesRequest) (*pb.ListEntriesResponse, error) {
	account, err := s.account(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	period, err := passbook.ParsePeriod(req.GetFrom(), req.GetTo())
	if err != nil {
		return nil, err
	}
	entries, next, err := pageByNumber(req, math.MaxInt64, (*pb.Entry).GetNumber, func(before int64, limit int) ([]*pb.Entry, error) {
		search := ledger.Search{Account: account.Key, Period: period, Through: min(account.Entries, max(before, 1)-1), NewestFirst: true}
		return passbook.Entries(ctx, s.db, callerOf(ctx), search, limit)
	})
	return &pb.ListEntriesResponse{Entries: entries, NextPageToken: next}, err
}

func (s *Server) account(ctx context.Context, org, id string) (ledger.Account, error) {
	if process.CheckName(id) != nil {
		return ledger.Account{}, store.ErrNotFound
	}
	return ledger.Get(ctx, s.db, ledger.Key{Org: process.Org(org), ID: process.AccountID(id)})
}
