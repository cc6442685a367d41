package testbed

import (
	"net/http"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Upload stores a file for the user's org, and returns the name by which a Start takes it.
func (u *User) Upload(content []byte) string {
	u.World.T.Helper()
	code, answer := u.JSON(http.MethodPost, "/v1/orgs/"+u.Org+"/files", string(content))
	require.Equal(u.World.T, http.StatusOK, code, answer)
	return DecodeJSON[struct{ File string }](u.World.T, answer).File
}

// StartBatch uploads rows, and starts a batch of them from the account eur. It must be accepted.
func (u *User) StartBatch(id string, rows []byte, changes ...func(*pb.Batch)) *pb.Status {
	u.World.T.Helper()
	batch := &pb.Batch{Account: "eur", File: u.Upload(rows)}
	for _, change := range changes {
		change(batch)
	}
	return u.Start(&pb.StartRequest{Id: id, Process: &pb.StartRequest_Batch{Batch: batch}})
}

// Items reads every page of a batch's items in one state, or in any if that is unspecified.
func (u *User) Items(id string, state pb.State) (all []*pb.Item) {
	u.World.T.Helper()
	req := &pb.ListItemsRequest{Org: u.Org, Id: id, State: state, PageSize: 500}
	for {
		page, err := pb.NewBatchServiceClient(u.World.Conn).ListItems(u.Ctx(), req)
		require.NoError(u.World.T, err)
		all = append(all, page.GetItems()...)
		if req.PageToken = page.GetNextPageToken(); req.GetPageToken() == "" {
			return all
		}
	}
}
