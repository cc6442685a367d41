package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/sluice-gateway/sluice/console"
	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

// The console is walked from its first page, in every role, and all that it offers is sent. An RPC counts once
// the API has accepted a call of it, and a verdict once a page has offered it. If a new one is offered only in
// a state that is not reached yet, add that state to fillWithWork.
func TestEveryRPCAndVerdictHasAScreen(t *testing.T) {
	w := testbed.Up(t, testbed.WithConfig(t, allowLoopback))
	erp := newReceiver(t)
	fillWithWork(w, erp.URL)
	api := &tap{ClientConnInterface: w.Conn, accepted: map[string]bool{}}
	offered := testbed.Crawl(t, consoleOn(w, api), map[string]string{"url": erp.URL})

	var rpcs []string
	protoregistry.GlobalFiles.RangeFilesByPackage(pb.File_sluice_v1_workflow_proto.Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			service := file.Services().Get(i)
			for j := range service.Methods().Len() {
				rpcs = append(rpcs, fmt.Sprintf("/%s/%s", service.FullName(), service.Methods().Get(j).Name()))
			}
		}
		return true
	})
	require.Contains(t, rpcs, pb.WorkflowService_Start_FullMethodName)
	assert.Empty(t, slices.DeleteFunc(rpcs, api.hasAccepted), "no screen calls these")

	verdicts := maps.Clone(pb.Verdict_name)
	maps.DeleteFunc(verdicts, func(number int32, name string) bool { return number == 0 || slices.Contains(offered["verdict"], name) })
	assert.Empty(t, verdicts, "no screen offers these")
}

// fillWithWork gives the console something of every sort to show.
func fillWithWork(w *testbed.World, endpoint string) {
	w.T.Helper()
	w.MustSluice("webhooks", "add", "erp", endpoint)
	w.Maker.Pay("large", testbed.NeedsApproval)
	w.Maker.Pay("hit", testbed.Sanctioned)
	w.Maker.Pay("cleared", testbed.Sanctioned, testbed.ToAccountOf("cleared"))
	w.Maker.Pay("wrong", testbed.Memo("sandbox:wrong-amount"))
	w.Maker.Start(testbed.Application("silent", "Silent Ltd"))
	w.Maker.Start(testbed.Application("referred", "Review Ltd"))
	w.Maker.Start(testbed.Application("asked", "Review Ltd"))
	w.Maker.StartBatch("rows", []byte("name,iban,amount\nAda Tiles GmbH,DE89370400440532013000,1.00\n"))
	w.Operator.In("platform").Start(&pb.StartRequest{Id: "run", Process: &pb.StartRequest_Watcher{Watcher: &pb.Watcher{}}})
	reconcile(w, "march", testbed.CamtEntry("-7.00", "BANK-FEE"))
	// A bank that declines what it has paid leaves operators a case.
	w.Maker.Pay("contradicted")
	w.CallBack(testbed.Declined(w.Maker.AwaitEnd("contradicted", process.Completed)))

	w.Maker.AwaitWait("large", approval)
	w.Maker.AwaitWait("hit", compliance)
	w.Analyst.Resolve(w.Analyst.AwaitWait("cleared", compliance), approve)
	w.Maker.AwaitEnd("cleared", process.Completed)
	w.Maker.AwaitWait("wrong", resolution)
	w.Maker.AwaitWait("silent", verification)
	w.Maker.AwaitWait("referred", compliance)
	w.Maker.AwaitWait("asked", compliance)
	w.Analyst.Outcome(&pb.DecideRequest{Id: "asked", Wait: compliance, Verdict: process.Ask, Question: "Who owns you?"})
	w.Maker.AwaitWait("asked", information)
	w.Maker.Await("rows", "it is read", func(s *pb.Status) bool { return s.GetWait() != nil || process.Ended(s) })
	w.Operator.In("platform").AwaitWait("march", resolution)
	w.Operator.AwaitWait(w.Operator.AwaitAll(pb.Kind_KIND_CASE, 1)[0], resolution)
}

// consoleOn serves a sandbox's console that reaches the API by this connection, and returns its address.
func consoleOn(w *testbed.World, api grpc.ClientConnInterface) string {
	w.T.Helper()
	config, err := w.Dir.Config()
	require.NoError(w.T, err)
	listener, err := new(net.ListenConfig).Listen(w.T.Context(), "tcp", "127.0.0.1:0")
	require.NoError(w.T, err)
	secret := auth.Secret(config.Auth.Secret)
	o := console.Options{
		API: api, URL: "http://" + listener.Addr().String(), CookieKey: string(secret),
		Sandbox: console.Sandbox{Secret: secret, Org: "demo"}, Log: slog.New(slog.NewTextHandler(w.T.Output(), nil)),
	}
	o.Tokens, err = auth.NewVerifier(w.T.Context(), config.Auth, o.Log)
	require.NoError(w.T, err)
	screens, err := console.New(w.T.Context(), o)
	require.NoError(w.T, err)
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(w.T, screens.Serve(w.T.Context(), listener)) })
	w.T.Cleanup(serving.Wait)
	return o.URL
}

// tap notes the methods of which the API has accepted a call.
type tap struct {
	grpc.ClientConnInterface
	mu       sync.Mutex
	accepted map[string]bool
}

func (t *tap) note(method string, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.accepted[method] = t.accepted[method] || err == nil
	return err
}

func (t *tap) hasAccepted(method string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.accepted[method]
}

func (t *tap) Invoke(ctx context.Context, method string, req, res any, options ...grpc.CallOption) error {
	return t.note(method, t.ClientConnInterface.Invoke(ctx, method, req, res, options...))
}

func (t *tap) NewStream(ctx context.Context, desc *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := t.ClientConnInterface.NewStream(ctx, desc, method, options...)
	return tappedStream{stream, t, method}, err
}

type tappedStream struct {
	grpc.ClientStream
	tap    *tap
	method string
}

func (s tappedStream) RecvMsg(m any) error { return s.tap.note(s.method, s.ClientStream.RecvMsg(m)) }
