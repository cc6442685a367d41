package console

import (
	"cmp"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

type auditRow struct{ *pb.AuditRecord }

func actorOf(r *pb.AuditRecord) string {
	return append(process.Person{r.GetActor()}, r.GetThrough()...).String()
}

// Who did it.
func (r auditRow) Who() string { return actorOf(r.AuditRecord) }

// What they did.
func (r auditRow) What() string {
	switch r.GetAction() {
	case pb.Action_ACTION_CREATE_ENDPOINT:
		return "Added the endpoint " + r.GetTarget()
	case pb.Action_ACTION_RESEND_EVENT:
		return "Resent an event to " + r.GetTarget()
	case pb.Action_ACTION_ROTATE_SECRET:
		return "Rotated the secret of " + r.GetTarget()
	case pb.Action_ACTION_DELETE_ENDPOINT:
		return "Deleted the endpoint " + r.GetTarget()
	case pb.Action_ACTION_REVOKE_CLEARANCE:
		return "Revoked a clearance"
	case pb.Action_ACTION_UPLOAD_FILE:
		return "Uploaded a file"
	case pb.Action_ACTION_MEND_STORES:
		return "Began to mend the stores"
	case pb.Action_ACTION_RESUME_SENDS:
		return "Let sends go on"
	default:
		return label(r.GetAction()) + " " + r.GetTarget()
	}
}

// Note leaves out what the record of a file has, its hash and its bytes, which tell a person nothing.
func (r auditRow) Note() string {
	if r.GetAction() == pb.Action_ACTION_UPLOAD_FILE {
		return ""
	}
	return r.GetDetail()
}

type trailView struct {
	settings
	Rows  []auditRow
	Pages pager
}

func (v *visit) auditPage() error {
	view := trailView{settings: v.settings("What people did outside processes, newest first. What they did in a process is in its timeline. Days are in UTC.", dayFields()...)}
	view.Org = cmp.Or(view.Org, v.scope())
	if err := view.Filters.mark(v.readTrail(&view)); err != nil {
		return err
	}
	return v.show("audit", screen{Title: "Audit trail", Code: view.Filters.code(), Body: view})
}

func (v *visit) readTrail(view *trailView) error {
	var problems process.Problems
	first, last := v.days(&problems)
	if err := problems.Err(); err != nil {
		return asRefusal(err)
	}
	req := &pb.ListAuditRecordsRequest{Org: view.Org, PageToken: v.pageToken()}
	if !first.IsZero() {
		req.From = timestamppb.New(first)
	}
	if !last.IsZero() {
		req.To = timestamppb.New(last.AddDate(0, 0, 1))
	}
	res, err := v.audit.ListAuditRecords(v.ctx, req)
	for _, r := range res.GetRecords() {
		view.Rows = append(view.Rows, auditRow{r})
	}
	view.Pages = v.pager(res.GetNextPageToken())
	return err
}
