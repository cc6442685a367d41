package console

import (
	"encoding/csv"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func (v *visit) exportProcess() error {
	s, err := v.status()
	if err != nil {
		return err
	}
	return v.exportAudit("audit-"+s.GetReference()+".csv", func(string) (*pb.ListResponse, error) {
		return &pb.ListResponse{Statuses: []*pb.Status{s}}, nil
	})
}

func (v *visit) exportList() error {
	return v.exportAudit("audit.csv", func(token string) (*pb.ListResponse, error) {
		req := v.filter()
		req.PageSize, req.PageToken = 500, token
		return v.processes.List(v.ctx, req)
	})
}

func (v *visit) exportAudit(name string, page func(token string) (*pb.ListResponse, error)) error {
	file := export.NewDownload(v.w, name)
	out := csv.NewWriter(file)
	// The writer keeps its first error for the end.
	_ = out.Write([]string{"time", "org", "id", "reference", "kind", "state", "summary", "beneficiary", "memo", "event", "actor", "what", "detail"})
	for token, more := "", true; more && out.Error() == nil; more = token != "" {
		res, err := page(token)
		if err != nil {
			return file.End(err)
		}
		for _, s := range res.GetStatuses() {
			for _, e := range historyOf(s) {
				_ = out.Write(auditRow(s, e))
			}
		}
		token = res.GetNextPageToken()
	}
	out.Flush()
	return file.End(out.Error())
}

func auditRow(s *pb.Status, e display.Event) []string {
	row := []string{
		e.Time.Format(time.RFC3339Nano), s.GetOrg(), s.GetId(), s.GetReference(), process.TraitsOf(s).Word, process.Word(s.GetState()),
		display.Summary(s), s.GetPayment().GetBeneficiary().GetName(), s.GetPayment().GetMemo(), e.Type, e.Who, e.What, e.Detail,
	}
	for i, cell := range row {
		row[i] = export.Text(cell)
	}
	return row
}

func (v *visit) exportReport() error {
	file := export.NewDownload(v.w, "report.csv")
	return file.End(export.Report(file, func(token string) (*pb.ListReportLinesResponse, error) {
		return v.reconciliations.ListReportLines(v.ctx,
			&pb.ListReportLinesRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id"), PageSize: 500, PageToken: token})
	}))
}
