package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// followTo waits by long polls until a process has a wait open, or else until it has completed.
func followTo(u *testbed.User, id string, wait pb.Wait) error {
	for s := (&pb.Status{Version: 1}); wait == pb.Wait_WAIT_UNSPECIFIED || s.GetWait().GetKind() != wait; {
		res, err := u.API().GetStatus(u.Ctx(), &pb.GetStatusRequest{Org: u.Org, Id: id, AfterVersion: new(s.GetVersion())})
		if s = res.GetStatus(); err != nil || s.GetState() == pb.State_STATE_COMPLETED {
			return err
		} else if process.Ended(s) {
			return fmt.Errorf("%s ended %s: %s", id, s.GetState(), s.GetReason())
		}
	}
	return nil
}

// BenchmarkKinds takes the other kinds of process that come in numbers from their start to their end.
func BenchmarkKinds(b *testing.B) {
	const count, lone = 200, 15
	w := testbed.NewWorld(b)
	onboarding := func(owners int) load.Job {
		return func(_ context.Context, id string) error {
			w.Maker.Start(testbed.Application(id, "Ada Tiles GmbH", slices.Repeat([]string{"Ada Lovelace"}, owners)...))
			return followTo(w.Maker, id, pb.Wait_WAIT_UNSPECIFIED)
		}
	}
	paid := make(chan *pb.Status, count+lone)
	follow(b, load.Plan{Callers: callers, Count: cap(paid)}, func(_ context.Context, id string) error {
		paid <- w.Maker.Pay(id, testbed.ToAccountOf(id))
		return followTo(w.Maker, id, pb.Wait_WAIT_UNSPECIFIED)
	})

	for _, kind := range []struct {
		name string
		job  load.Job
	}{
		{"onboarding", onboarding(1)},
		{"onboarding-25-owners", onboarding(25)},
		{"pay-in", func(_ context.Context, id string) error {
			return followTo(w.Maker, w.PayIn(id, "eur", "Ada"), pb.Wait_WAIT_UNSPECIFIED)
		}},
		{"return", func(_ context.Context, id string) error {
			return followTo(w.Maker, w.SendBack(<-paid, id, "100.00", "EUR"), pb.Wait_WAIT_UNSPECIFIED)
		}},
		{"case", func(_ context.Context, id string) error {
			w.Analyst.Start(testbed.CaseOf(id, &pb.Case{Account: "eur"}))
			require.NoError(b, followTo(w.Analyst, id, pb.Wait_WAIT_COMPLIANCE))
			w.Analyst.Decide(id, pb.Wait_WAIT_COMPLIANCE, process.Approve)
			return followTo(w.Analyst, id, pb.Wait_WAIT_UNSPECIFIED)
		}},
	} {
		b.Run(kind.name, func(b *testing.B) {
			b.ReportMetric(follow(b, load.Plan{Callers: callers, Count: count}, kind.job).PerSecond(), "per-s")
			b.ReportMetric(alone(b, lone, kind.job), "alone-ms")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// commands are a user's session at the command line. ID is new in each.
var commands = [][2]string{
	{"version", "--version"},
	{"token", "token --subject ann --org demo --roles maker"},
	{"start-payment", "start payment ID --account eur --amount 1 --to Ada --iban DE89370400440532013000 --require-approval"},
	{"status", "status ID"},
	{"decide", "decide ID approve --wait approval"},
	{"start-payment-watch", "start payment ID-2 --account eur --amount 1 --to Ada --iban DE89370400440532013000 --watch"},
	{"start-onboarding-watch", "start onboarding ID-3 --account ID --currency EUR --holder Ada --country GB --watch"},
	{"start-case", "start case ID-4 --title Tip --account eur"},
	{"list", "list"},
	{"list-failed", "list --org - --state failed"},
	{"list-kind-state", "list --kind onboarding --state completed"},
	{"list-kind", "list --kind return"},
	{"accounts", "accounts"},
	{"accounts-entries", "accounts eur"},
	{"clearances", "clearances"},
	{"webhooks-list", "webhooks list"},
	{"sandbox-fund", "sandbox fund --account eur --amount 5"},
	{"sandbox-return", "sandbox return ID-2"},
	{"sandbox-statement", "sandbox statement"},
}

// surveys look at every open process.
var surveys = [][2]string{{"doctor", "doctor"}, {"replay", "replay"}, {"watch", "watch --id ID"}, {"transcript", "transcript ID"}}

func timeCommands(w *testbed.World, watch stopwatch, commands [][2]string) {
	w.T.Helper()
	id := rand.Text()
	for _, c := range commands {
		watch.time("sluice-"+c[0], func() { w.MustSluice(strings.Fields(strings.ReplaceAll(c[1], "ID", id))...) })
		time.Sleep(20 * time.Millisecond) // what it has started gets out of the next one's way
	}
}
