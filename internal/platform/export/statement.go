package export

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

// StatementFormat is StatementCSV or StatementXML. It begins a file.
type StatementFormat func(out *bufio.Writer, s *pb.AccountStatement) (StatementFile, error)

// StatementFile is a statement that is being written.
type StatementFile interface {
	line(l *pb.StatementLine, balance money.Amount) error
	end() error
}

// Statement writes the statement that a request asks for, holding one page at a time. A file gets its end only
// once its lines have led to its closing balance.
func Statement(ctx context.Context, to io.Writer, format StatementFormat, api pb.AccountServiceClient, req *pb.GetStatementRequest) error {
	req = proto.CloneOf(req)
	req.PageSize = 500
	next := func() (*pb.GetStatementResponse, error) {
		return Patiently(ctx, func() (*pb.GetStatementResponse, error) { return api.GetStatement(ctx, req) })
	}
	page, err := next()
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(to, 64<<10)
	file, err := format(out, page.GetStatement())
	if err != nil {
		return err
	}
	balance, closing := money.Of(page.GetStatement().GetOpeningBalance()), money.Of(page.GetStatement().GetClosingBalance())
	for {
		for _, l := range page.GetLines() {
			balance.Minor += money.Of(l.GetAmount()).Minor
			if err := file.line(l, balance); err != nil {
				return err
			}
		}
		if req.PageToken = page.GetNextPageToken(); req.PageToken == "" {
			break
		}
		if page, err = next(); err != nil {
			return err
		}
	}
	if balance != closing {
		return fmt.Errorf("the statement's lines lead to %s, and not to its closing balance of %s", balance, closing)
	}
	if err := file.end(); err != nil {
		return err
	}
	return out.Flush()
}
