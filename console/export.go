package console

import (
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/export"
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

func (v *visit) exportList() error {
	req := v.filter()
	req.PageToken = ""
	file := export.NewDownload(v.w, "audit.csv")
	return file.End(v.trail().OfList(v.ctx, file, req))
}

func (v *visit) exportReport() error {
	file := export.NewDownload(v.w, "report.csv")
	return file.End(export.Report(file, func(token string) (*pb.ListReportLinesResponse, error) {
		return v.reconciliations.ListReportLines(v.ctx,
			&pb.ListReportLinesRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id"), PageSize: 500, PageToken: token})
	}))
}
