package server

import (
	"context"
	"math"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/ledger"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// ListAccounts lists an org's accounts by id.
func (s *Server) ListAccounts(ctx context.Context, req *pb.ListAccountsRequest) (*pb.ListAccountsResponse, error) {
	id := func(a ledger.Account) string { return string(a.ID) }
	accounts, next, err := pageByID(req, id, func(after string, limit int) ([]ledger.Account, error) {
		return ledger.Accounts(ctx, s.db, process.Org(req.GetOrg()), process.AccountID(after), limit)
	})
	res := &pb.ListAccountsResponse{NextPageToken: next}
	for _, account := range accounts {
		res.Accounts = append(res.Accounts, account.Proto())
	}
	return res, err
}

// GetAccount reads one account's balances.
func (s *Server) GetAccount(ctx context.Context, req *pb.GetAccountRequest) (*pb.GetAccountResponse, error) {
	account, err := s.account(ctx, req.GetOrg(), req.GetId())
	return &pb.GetAccountResponse{Account: account.Proto()}, err
}

// ListEntries lists an account's entries, newest first.
func (s *Server) ListEntries(ctx context.Context, req *pb.ListEntriesRequest) (*pb.ListEntriesResponse, error) {
	account, err := s.account(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	entries, next, err := pageByNumber(req, math.MaxInt64, func(e ledger.Entry) int64 { return e.Number }, func(before int64, limit int) ([]ledger.Entry, error) {
		return ledger.Entries(ctx, s.db, account.Key, before, limit)
	})
	return &pb.ListEntriesResponse{Entries: ledger.Protos(entries), NextPageToken: next}, err
}

func (s *Server) account(ctx context.Context, org, id string) (ledger.Account, error) {
	if process.CheckName(id) != nil {
		return ledger.Account{}, store.ErrNotFound
	}
	return ledger.Get(ctx, s.db, ledger.Key{Org: process.Org(org), ID: process.AccountID(id)})
}
