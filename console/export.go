package console

import (
	"context"
	"io"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func (v *visit) trail() export.Trail { return export.Trail{Processes: v.processes, Batches: v.batches} }

func (v *visit) exportProcess() error {
	s, err := v.status()
	if err != nil {
		return err
	}
	file := export.NewDownload(v.w, "audit-"+s.GetReference()+".csv")
	return file.End(v.trail().OfOne(v.ctx, file, s.GetOrg(), s.GetReference()))
}

func (v *visit) exportList() error { return v.exportActivity("audit.csv", v.trail().OfList) }

func (v *visit) exportPayments() error {
	return v.exportActivity("payments.csv", func(ctx context.Context, out io.Writer, req *pb.ListRequest) error {
		return export.Payments(ctx, out, v.processes, req)
	})
}

func (v *visit) exportActivity(name string, write func(context.Context, io.Writer, *pb.ListRequest) error) error {
	req, err := v.activityRequest()
	if file := export.NewDownload(v.w, name); err == nil {
		err = file.End(write(v.ctx, file, req))
	}
	if err != nil {
		return v.showActivity(listing{}, err)
	}
	return nil
}

func (v *visit) exportStatementCSV() error { return v.exportStatement(".csv", export.StatementCSV) }
func (v *visit) exportStatementXML() error { return v.exportStatement(".xml", export.StatementXML) }

func (v *visit) exportStatement(extension string, format export.StatementFormat) error {
	req := &pb.GetStatementRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id"), From: v.asked("from"), To: v.asked("to")}
	// No byte is written, and so no name is sent, unless the API has taken the id and the days.
	file := export.NewDownload(v.w, display.Joined("-", "statement", req.GetId(), req.GetFrom(), req.GetTo())+extension)
	if err := file.End(export.Statement(v.ctx, file, format, v.accounts, req)); err != nil {
		return v.showAccount(err)
	}
	return nil
}

func (v *visit) exportReport() error {
	file := export.NewDownload(v.w, "report.csv")
	return file.End(export.Report(v.ctx, file, v.reconciliations, &pb.ListReportLinesRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id")}))
}
