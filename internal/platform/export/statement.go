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

// Statement writes the statement that a request asks for. A file gets its end only once its lines have led to its closing balance.
func Statement(ctx context.Context, to io.Writer, format StatementFormat, api pb.AccountServiceClient, req *pb.GetStatementRequest) error {
	req = proto.CloneOf(req)
	out := bufio.NewWriterSize(to, 64<<10)
	var file StatementFile
	var balance, closing money.Amount
	if err := Pages(ctx, req.GetPageToken(), func(ctx context.Context, token string) (*pb.GetStatementResponse, error) {
		req.PageSize, req.PageToken = LargestPage, token
		return api.GetStatement(ctx, req)
	}, func(page *pb.GetStatementResponse) (err error) {
		if heading := page.GetStatement(); file == nil {
			balance, closing = money.Of(heading.GetOpeningBalance()), money.Of(heading.GetClosingBalance())
			if file, err = format(out, heading); err != nil {
				return err
			}
		}
		for _, l := range page.GetLines() {
			balance.Minor += money.Of(l.GetAmount()).Minor
			if err := file.line(l, balance); err != nil {
				return err
			}
		}
		return nil
	}); err != nil {
		return err
	}
	if balance != closing {
		return fmt.Errorf("the statement's lines lead to %s, and not to its closing balance of %s", balance, closing)
	}
	if err := file.end(); err != nil {
		return err
	}
	return out.Flush()
}
