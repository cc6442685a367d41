package server

import (
	"context"
	"io"
	"net/http"

	"google.golang.org/grpc/codes"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func checkReadOptions(o *pb.ReadOptions) error { return statement.OptionsOf(o).Check() }

// ListReportLines lists a reconciliation's report.
func (s *Server) ListReportLines(ctx context.Context, req *pb.ListReportLinesRequest) (*pb.ListReportLinesResponse, error) {
	record, err := s.visibleRecord(ctx, req.GetOrg(), req.GetId())
	if err != nil {
		return nil, err
	}
	if record.GetReconciliation() == nil {
		return nil, process.Invalid("id", "is a %s, and only a reconciliation has a report", process.TraitsOf(record.Status).Word)
	}
	// Some of the lines would pass for all of them.
	if record.GetReconciliation().GetTally() == nil {
		return nil, fail(codes.FailedPrecondition, noReport, "the reconciliation is %s, and has not finished a report", process.Word(record.GetState()))
	}
	run := reconcile.Run{DB: s.db, Reference: process.ReferenceOf(record.Status)}
	lines, next, err := pageByNumber(req, 0, (*pb.ReportLine).GetNumber, func(after int64, limit int) ([]*pb.ReportLine, error) {
		return run.Lines(ctx, req.GetBreaksOnly(), after, limit)
	})
	return &pb.ListReportLinesResponse{Lines: lines, NextPageToken: next}, err
}

// checkBreaks tells an operator of a mistyped number, which the workflow could not: it does not hold the lines.
func (s *Server) checkBreaks(ctx context.Context, record store.Record, d *pb.Decision) error {
	if len(d.GetBreaks()) == 0 {
		return nil
	}
	number, err := reconcile.Run{DB: s.db, Reference: process.ReferenceOf(record.Status)}.FirstNotOpen(ctx, d.GetBreaks())
	if err == nil && number != 0 {
		err = process.Invalid("breaks", "%d is not an open break of this process", number)
	}
	return err
}

func serveReport(api pb.ReconciliationServiceClient) http.HandlerFunc {
	return download("report.csv", func(ctx context.Context, out io.Writer, r *http.Request) error {
		return export.Report(ctx, out, api, &pb.ListReportLinesRequest{Org: r.PathValue("org"), Id: r.PathValue("id")})
	})
}
