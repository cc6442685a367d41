package server

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money/passbook"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
)

// statementToken has what the first page fixed, which is when that was and how many entries the account had, and
// then the number of the last line.
const statementToken = "%d-%d-%d"

// GetStatement reads a page of an account's statement.
func (s *Server) GetStatement(ctx context.Context, req *pb.GetStatementRequest) (*pb.GetStatementResponse, error) {
	account, err := s.account(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	size, err := pageSize(req.GetPageSize())
	if err != nil {
		return nil, err
	}
	began, through, above := time.Now().Unix(), account.Entries, int64(0)
	if token := req.GetPageToken(); token != "" {
		if _, err := fmt.Sscanf(token, statementToken, &began, &through, &above); err != nil || through > account.Entries {
			return nil, errPageToken
		}
	}
	account.Entries = through
	days, err := passbook.ParseDays(req.GetFrom(), req.GetTo(), time.Unix(began, 0))
	if err != nil {
		return nil, err
	}

	statement, res := passbook.Statement{Account: account, Days: days}, &pb.GetStatementResponse{}
	if req.GetPageToken() == "" {
		holder, err := s.world.Holder(ctx, account.Key)
		if err != nil {
			return nil, err
		}
		if res.Statement, err = statement.Heading(ctx, s.db, holder); err != nil {
			return nil, err
		}
	}
	if res.Lines, err = statement.Lines(ctx, s.db, callerOf(ctx), above, size+1); len(res.Lines) > size {
		res.Lines, res.NextPageToken = res.Lines[:size], fmt.Sprintf(statementToken, began, through, res.Lines[size-1].GetNumber())
	}
	return res, err
}

func serveStatement(accounts pb.AccountServiceClient, name string, format export.StatementFormat) http.HandlerFunc {
	return download(name, func(ctx context.Context, out io.Writer, r *http.Request) error {
		query, err := url.ParseQuery(r.URL.RawQuery)
		var problems process.Problems
		problems.Check("query", err)
		for _, name := range slices.Sorted(maps.Keys(query)) {
			if name != "from" && name != "to" {
				problems.Add(strings.ToValidUTF8(name, "?"), "is not a query parameter of this route")
			} else if len(query[name]) > 1 {
				problems.Add(name, "is given more than once")
			}
		}
		if len(problems) > 0 {
			return problems
		}
		text := func(raw string) string { return strings.ToValidUTF8(raw, "?") }
		req := &pb.GetStatementRequest{Org: text(r.PathValue("org")), Id: text(r.PathValue("id")), From: text(query.Get("from")), To: text(query.Get("to"))}
		return export.Statement(ctx, out, format, accounts, req)
	})
}
