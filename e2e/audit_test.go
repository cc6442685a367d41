package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
	api "github.com/sluice-gateway/sluice/proto"
)

// writingRPCs lists all that have no GET route.
func writingRPCs(t *testing.T) (names []protoreflect.Name) {
	t.Helper()
	routes, err := api.Routes()
	require.NoError(t, err)
	protoregistry.GlobalFiles.RangeFilesByPackage("sluice.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			for methods, j := file.Services().Get(i).Methods(), 0; j < methods.Len(); j++ {
				if rpc := methods.Get(j); !slices.ContainsFunc(routes, func(r api.Route) bool { return r.RPC == rpc && r.Get != "" }) {
					names = append(names, rpc.Name())
				}
			}
		}
		return true
	})
	return names
}

func auditPage(u *testbed.User, query string) *pb.ListAuditRecordsResponse {
	u.World.T.Helper()
	code, body := u.JSON(http.MethodGet, "/v1/orgs/"+u.Org+"/audit?"+query, "")
	require.Equal(u.World.T, http.StatusOK, code, body)
	assert.NotRegexp(u.World.T, "whsec_|hush", body)
	page := &pb.ListAuditRecordsResponse{}
	require.NoError(u.World.T, protojson.Unmarshal([]byte(body), page))
	return page
}

// clearedPayment is paid after an analyst has given a clearance, whose id it returns.
func clearedPayment(w *testbed.World, id string) string {
	w.T.Helper()
	w.Maker.AwaitWait(w.Maker.Pay(id, testbed.Sanctioned).GetId(), compliance)
	w.Analyst.Outcome(&pb.DecideRequest{Id: id, Wait: compliance, Verdict: process.Approve, Comment: "a namesake"})
	w.Maker.AwaitEnd(id, process.Completed)
	res, err := pb.NewClearanceServiceClient(w.Conn).ListClearances(w.Analyst.Ctx(), &pb.ListClearancesRequest{Org: "demo"})
	require.NoError(w.T, err)
	require.Len(w.T, res.GetClearances(), 1)
	return res.GetClearances()[0].GetId()
}

func TestEveryWritingRPCLeavesAnAuditRecord(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, allowLoopback))
	clearance, staff := clearedPayment(w, "p"), w.Operator.In("-")
	maker := w.Caller(process.Caller{Subject: "ann", Org: "demo", Roles: []process.Role{process.Maker}, Through: []string{"billing"}})
	// These two are recorded in their process.
	covered := []protoreflect.Name{"Start", "Decide"}
	for _, c := range []struct {
		rpc                protoreflect.Name
		by                 *testbed.User
		path, body, target string
		action             pb.Action
		// eachTime is set if a repeat changes something again.
		eachTime bool
	}{
		{"CreateEndpoint", maker, "demo/endpoints", `{"id": "e", "url": "` + w.SandboxURL + `/hush?token=hush"}`, "e", pb.Action_ACTION_CREATE_ENDPOINT, false},
		{"Resend", maker, "demo/endpoints/e:resend", `{"eventNumber": "1"}`, "e", pb.Action_ACTION_RESEND_EVENT, true},
		{"RotateSecret", maker, "demo/endpoints/e:rotate", `{}`, "e", pb.Action_ACTION_ROTATE_SECRET, true},
		{"RevokeClearance", w.Analyst, "demo/clearances/" + clearance + ":revoke", `{}`, clearance, pb.Action_ACTION_REVOKE_CLEARANCE, false},
		{"DeleteEndpoint", maker, "demo/endpoints/e:delete", `{}`, "e", pb.Action_ACTION_DELETE_ENDPOINT, false},
		{"UploadFile", maker, "demo/files", "abc", "ba7816bf", pb.Action_ACTION_UPLOAD_FILE, false},
		{"UploadStatement", w.Operator, "platform/statements", "abc", "ba7816bf", pb.Action_ACTION_UPLOAD_FILE, false},
	} {
		covered = append(covered, c.rpc)
		want := len(auditPage(staff, "").GetRecords()) + 1
		code, body := c.by.JSON(http.MethodPost, "/v1/orgs/"+c.path, c.body)
		require.Equal(t, http.StatusOK, code, body)
		if c.by.JSON(http.MethodPost, "/v1/orgs/"+c.path, c.body); c.eachTime {
			want++
		}
		records := auditPage(staff, "").GetRecords()
		require.Len(t, records, want, c.rpc)
		assert.Equal(t, c.action, records[0].GetAction())
		assert.Contains(t, records[0].GetTarget(), c.target)
		assert.NotEmpty(t, records[0].GetActor())
	}
	assert.ElementsMatch(t, writingRPCs(t), covered, "a new RPC that writes needs an audit record, and a row above")

	var seen []*pb.AuditRecord
	for token, more := "", true; more; more = token != "" {
		page := auditPage(maker, "pageSize=1&pageToken="+token)
		require.Len(t, page.GetRecords(), 1, "no page is short of a record that is hidden")
		seen, token = append(seen, page.GetRecords()[0]), page.GetNextPageToken()
		assert.Equal(t, []string{"ann", "billing"}, append([]string{page.GetRecords()[0].GetActor()}, page.GetRecords()[0].GetThrough()...))
	}
	assert.Len(t, seen, 7)
	assert.Empty(t, auditPage(maker, "to=2020-01-01T00:00:00Z").GetRecords())
	for path, want := range map[string]int{
		"-/audit": http.StatusNotFound, "platform/audit": http.StatusNotFound, "demo/audit?pageToken=x": http.StatusBadRequest,
		"demo/audit?from=2021-01-01T00:00:00Z&to=2020-01-01T00:00:00Z": http.StatusBadRequest,
	} {
		code, _ := maker.JSON(http.MethodGet, "/v1/orgs/"+path, "")
		assert.Equal(t, want, code, path)
	}
	assert.Regexp(t, `ann through billing +rotate secret +e`, w.MustSluice("audit", "--from", "2020-01-01"))
}

func TestAMendIsInTheAuditTrail(t *testing.T) {
	w := testbed.Up(t)
	restore := backUp(w, "sluice.db")
	w.Maker.AwaitEnd(w.Maker.Pay("p").GetId(), process.Completed)
	restore()
	assertStopped(w, "the database is older")
	mend(w)
	assert.Regexp(t, `olga +resume sends .*\n.*olga +mend stores +stores +the database is older`, w.MustSluice("audit", "--org", "-"))
}
