package console

import (
	"net/url"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// search opens the process that the words name, or else lists those that have them.
func (v *visit) search() error {
	words := v.asked("q")
	if words == "" {
		return v.redirect("/processes")
	}
	for _, find := range []func(string) (*pb.Status, error){v.byReference, v.byID} {
		switch s, err := find(words); {
		case s != nil:
			return v.redirect(pathOf(s))
		case !slices.Contains([]codes.Code{codes.OK, codes.NotFound, codes.InvalidArgument}, status.Code(err)):
			return err
		}
	}
	return v.redirect(withValues("/processes", url.Values{"text": {words}}))
}

func (v *visit) byReference(reference string) (*pb.Status, error) {
	return v.only(&pb.ListRequest{Reference: reference}, func(*pb.Status) bool { return true })
}

// byID takes an id or ORG/ID.
func (v *visit) byID(name string) (*pb.Status, error) {
	org, id, qualified := strings.Cut(name, "/")
	if !qualified && v.Caller.IsStaff() {
		return v.only(&pb.ListRequest{Text: name}, func(s *pb.Status) bool { return s.GetId() == name })
	} else if !qualified {
		org, id = string(v.Caller.Org), name
	}
	res, err := v.processes.GetStatus(v.ctx, &pb.GetStatusRequest{Org: org, Id: id})
	return res.GetStatus(), err
}

// only is nil unless just one process of a list can fit.
func (v *visit) only(req *pb.ListRequest, fits func(*pb.Status) bool) (*pb.Status, error) {
	req.Org = v.scope()
	res, err := v.processes.List(v.ctx, req)
	found := slices.DeleteFunc(res.GetStatuses(), func(s *pb.Status) bool { return !fits(s) })
	if len(found) != 1 || res.GetNextPageToken() != "" {
		return nil, err
	}
	return found[0], nil
}
