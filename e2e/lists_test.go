package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func assertOldestFirst(t *testing.T, u *testbed.User, want ...string) {
	t.Helper()
	var got []string
	req := &pb.ListRequest{Org: u.Org, OldestFirst: true, PageSize: 1}
	for range want {
		page, err := u.API().List(u.Ctx(), req)
		require.NoError(t, err)
		require.Len(t, page.GetStatuses(), 1)
		got, req.PageToken = append(got, page.GetStatuses()[0].GetId()), page.GetNextPageToken()
	}
	assert.Equal(t, want, got)
	assert.Empty(t, req.GetPageToken())

	_, err := u.API().List(u.Ctx(), &pb.ListRequest{Org: u.Org, OldestFirst: true, Text: "ada"})
	assert.ErrorContains(t, err, "oldestFirst: cannot go with a search")
}

func orgsOf(t *testing.T, u *testbed.User) (orgs []string) {
	t.Helper()
	for token, more := "", true; more; more = token != "" {
		page, err := pb.NewAccountServiceClient(u.World.Conn).ListOrgs(u.Ctx(), &pb.ListOrgsRequest{PageSize: 2, PageToken: token})
		require.NoError(t, err)
		orgs, token = append(orgs, page.GetOrgs()...), page.GetNextPageToken()
	}
	return orgs
}
