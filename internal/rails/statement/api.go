package statement

import (
	"io"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

const uploadChunkBytes = 256 << 10

// OptionsOf is a request's options in the readers' terms.
func OptionsOf(o *pb.ReadOptions) Options {
	return Options{
		Columns: o.GetColumns(), Currency: o.GetCurrency(), Account: o.GetAccount(),
		DateOrder: o.GetDateOrder(), Decimal: o.GetDecimal(), Encoding: o.GetEncoding(),
	}
}

// Proto is the options as a request has them.
func (o Options) Proto() *pb.ReadOptions {
	return &pb.ReadOptions{Columns: o.Columns, Currency: o.Currency, Account: o.Account, DateOrder: o.DateOrder, Decimal: o.Decimal, Encoding: o.Encoding}
}

// Upload sends a file to a server, and returns its hash. An error of the file is returned as it is.
func Upload(stream pb.ReconciliationService_UploadStatementClient, file io.Reader) (hash string, err error) {
	for {
		chunk, err := io.ReadAll(io.LimitReader(file, uploadChunkBytes))
		if err != nil {
			return "", err
		}
		// If the server has refused, CloseAndRecv says why.
		if len(chunk) == 0 || stream.Send(&pb.UploadStatementRequest{Chunk: chunk}) != nil {
			res, err := stream.CloseAndRecv()
			return res.GetFile(), err
		}
	}
}
