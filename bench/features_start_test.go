package bench

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/upload"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// An amount of its own keeps each payment from being taken for a repeat.
	payCommand = "start payment $ID --account eur --amount $TRY --to Ada --iban DE89370400440532013000"
	payFields  = `"account": "eur", "amount": {"value": "$TRY", "currency": "EUR"}, "beneficiary": {"name": "Ada", "iban": "DE89370400440532013000"}`

	batchCommand = "start batch $ID --account records --require-approval --rows $FILE"
	batchRequest = `"batch": {"account": "records", "requireApproval": true, "file": "$FILE"}`
)

var startings = []feature{
	starting{request: `"payment": {` + payFields + `}`, command: payCommand}.as("payment, no metadata"),
	starting{
		request: `"payment": {` + payFields + `}, "metadata": {` + fiftyKeys(`"%s": "%s"`, ",") + `}`, command: payCommand + " " + fiftyKeys("--metadata %s=%s", " "),
	}.as("payment, 50 keys of 500"),
	starting{
		request: `"payment": {` + payFields + `, "executeOn": "$DAY"}`, command: payCommand + " --execute-on $DAY", until: pb.Wait_WAIT_SCHEDULE,
	}.as("payment, scheduled"),
	starting{
		request: `"payment": {"account": "eur", "amount": {"value": "$TRY", "currency": "EUR"}, "beneficiary": {"account": "records"}}`,
		command: "start payment $ID --account eur --amount $TRY --to-account records",
	}.as("transfer, own accounts"),
	starting{
		request: `"payment": {` + strings.NewReplacer("Ada", "Sanctioned", "DE89370400440532013000", "FR1420041010050500013M02606").Replace(payFields) + `}`,
		command: "start payment $ID --account eur --amount $TRY --to Sanctioned --iban FR1420041010050500013M02606",
		until:   pb.Wait_WAIT_COMPLIANCE, verdict: pb.Verdict_VERDICT_BLOCK,
	}.as("payment, blocked"),
	starting{
		request: `"limits": {"currency": "USD", "dailyTotal": "$LESS"}`, command: "start limits $ID --currency USD --daily-total $LESS",
		until: pb.Wait_WAIT_APPROVAL, verdict: process.Approve,
	}.as("limits, approved"),
	starting{request: `"reconciliation": {"file": "$FILE"}`, command: "reconcile $FILE --id $ID", file: bai2, until: pb.Wait_WAIT_RESOLUTION}.as("BAI2, reconciled"),
	starting{request: `"reconciliation": {"file": "$FILE"}`, command: "reconcile $FILE --id $ID", file: zippedBAI2, until: pb.Wait_WAIT_RESOLUTION}.as("BAI2 in a zip"),
	starting{request: batchRequest, command: batchCommand, file: payroll, until: pb.Wait_WAIT_APPROVAL}.as("batch, CSV"),
	starting{request: batchRequest, command: batchCommand, file: workbook, until: pb.Wait_WAIT_APPROVAL}.as("batch, xlsx"),
}

var outsideKind = starting{
	request: `"custom": {"@type": "type.googleapis.com/example.v1.StandingOrder", "every": "1s", "times": 1, ` + payFields + `}`,
	command: "start standing-order $ID --account eur --amount $TRY --beneficiary-name Ada --beneficiary-iban DE89370400440532013000 --every 1s --times 1",
}.as("outside kind")

func fiftyKeys(format, between string) string {
	pairs := make([]string, 50)
	for i := range pairs {
		pairs[i] = fmt.Sprintf(format, fmt.Sprint("key", i), strings.Repeat("v", 500))
	}
	return strings.Join(pairs, between)
}

// starting is timed from the upload of its file until a wait opens, or else until it has completed.
// With a verdict, that is given on the wait, and the time goes on to the end.
type starting struct {
	request, command string
	file             func(*site) []byte
	until            pb.Wait
	verdict          pb.Verdict
}

func (st starting) as(name string) feature {
	return feature{name, func(s *site, over face) func() {
		s.tries++
		id, by := fmt.Sprint("try-", s.tries), s.Maker
		if st.until == pb.Wait_WAIT_RESOLUTION {
			by = s.Operator.In("platform")
		}
		var content []byte
		if st.file != nil {
			content, s.batch = st.file(s), id
			require.NoError(s.T, os.WriteFile(s.File("upload"), content, 0o600))
		}
		fill := func(text, file string) string {
			return strings.NewReplacer("$ID", id, "$FILE", file, "$TRY", fmt.Sprint(s.tries), "$LESS", fmt.Sprint(1_000_000-s.tries),
				"$DAY", time.Now().AddDate(0, 1, 0).Format(time.DateOnly)).Replace(text)
		}
		if over == viaCommand {
			args := strings.Fields(st.command)
			for i := range args {
				args[i] = fill(args[i], s.File("upload"))
			}
			return func() { st.byCommand(s, by, id, args) }
		}
		return func() {
			req := &pb.StartRequest{}
			require.NoError(s.T, protojson.Unmarshal([]byte(fill(`{"id": "$ID", `+st.request+`}`, s.upload(over, by, content))), req))
			req.Org = by.Org
			st.byAPI(s, by, map[face]pb.WorkflowServiceClient{viaGRPC: by.API(), viaJSON: load.OverJSON(s.HTTPURL)}[over], req)
		}
	}}
}

func (s *site) upload(over face, by *testbed.User, content []byte) string {
	switch {
	case content == nil:
		return ""
	case over == viaJSON:
		return testbed.DecodeJSON[struct{ File string }](s.T, string(s.PlainCall(by, http.MethodPost, "/v1/orgs/"+by.Org+"/files", bytes.NewReader(content)))).File
	}
	hash, err := upload.Send(by.Ctx(), pb.NewFileServiceClient(s.Conn), process.Org(by.Org), bytes.NewReader(content))
	require.NoError(s.T, err)
	return hash
}

func (st starting) byAPI(s *site, by *testbed.User, api pb.WorkflowServiceClient, req *pb.StartRequest) {
	_, err := api.Start(by.Ctx(), req)
	require.NoError(s.T, err)
	if st.until == pb.Wait_WAIT_COMPLIANCE {
		by = s.Analyst
	} else if st.verdict != 0 {
		by = s.Approver
	}
	if s.follow(api, by, req.GetId(), st.until); st.verdict != 0 {
		res, err := api.Decide(by.Ctx(), &pb.DecideRequest{Org: by.Org, Id: req.GetId(), DecisionId: "1", Wait: st.until, Verdict: st.verdict, Comment: "seen"})
		require.NoError(s.T, err)
		require.Equal(s.T, process.Applied, res.GetOutcome())
		s.follow(api, by, req.GetId(), pb.Wait_WAIT_UNSPECIFIED)
	}
}

// byCommand goes on by gRPC to a wait, since a command can watch a process only to its end.
func (st starting) byCommand(s *site, by *testbed.User, id string, args []string) {
	if st.until == pb.Wait_WAIT_UNSPECIFIED {
		require.Contains(s.T, s.sluice(append(args, "--watch")...), "completed")
		return
	}
	if s.sluice(args...); st.until == pb.Wait_WAIT_COMPLIANCE {
		by = s.Analyst
	}
	if s.follow(by.API(), by, id, st.until); st.verdict != 0 {
		s.sluice("decide", id, process.Word(st.verdict), "--comment", "seen")
		s.follow(by.API(), by, id, pb.Wait_WAIT_UNSPECIFIED)
	}
}

// follow waits by long polls until a wait is open, or else until the process has completed or is blocked.
func (s *site) follow(api pb.WorkflowServiceClient, by *testbed.User, id string, wait pb.Wait) {
	var last *pb.Status
	for !process.Ended(last) && (wait == pb.Wait_WAIT_UNSPECIFIED || last.GetWait().GetKind() != wait) {
		res, err := api.GetStatus(by.Ctx(), &pb.GetStatusRequest{Org: by.Org, Id: id, AfterVersion: new(cmp.Or(last.GetVersion(), 1))})
		require.NoError(s.T, err)
		require.NotEqual(s.T, last.GetVersion(), res.GetStatus().GetVersion(), "it stands still: %v", res)
		last = res.GetStatus()
	}
	require.Equal(s.T, wait, last.GetWait().GetKind(), "%v", last)
	require.True(s.T, last.GetState() != pb.State_STATE_REJECTED || last.GetReason() == pb.Reason_REASON_BLOCKED, "%v", last)
}
