package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

// released is the commit whose users must be able to upgrade. These tests know both programs only as
// users do: by their commands, their config file and their API.
const released = "f2890f3"

// leftover is a process that the release leaves behind, and how the current build must end it.
type leftover struct {
	id string
	// leave runs under the release.
	leave func(u *upgrade, id string) *pb.Status
	// finish runs under the current build, if the process needs anybody.
	finish func(u *upgrade, s *pb.Status)
	ends   process.Ending
	// eur is what it adds to demo/eur over its whole life.
	eur int
}

func TestUpgradeOnSQLite(t *testing.T) {
	u := newUpgrade(t)
	u.rehearse(u.onEmbeddedStack)
}

func TestUpgradeOnPostgres(t *testing.T) {
	u := newUpgrade(t)
	u.rehearse(u.onPostgres)
}

func (u *upgrade) rehearse(install func() installation) {
	site, left := install(), map[string]*pb.Status{}
	leave := func(all ...leftover) {
		for _, l := range all {
			u.T.Log("leaving", l.id)
			left[l.id] = l.leave(u, l.id)
		}
	}

	// A payment keeps the deadline that it was started with.
	site.start(u.release, u.config("1s"))
	u.hire()
	secrets := u.registerEndpoint()
	leave(timedOutPayments...)
	site.stop()
	site.start(u.release, u.config("120h"))
	waiting := slices.Concat(waitingPayments, filePayments, waitingOnboardings, waitingPayIns, waitingReturns, staffsWork, endedProcesses)
	leave(waiting...)
	u.endpoint.down.Store(true)
	leave(retriedSteps...)
	before := u.readRecords()
	assert.Contains(u.T, u.MustSluice("replay"), "checked")
	site.loseWorker()
	leave(unreadWork...)
	site.stop()

	site.start(testbed.SluicePath(u.T), u.config("120h"))
	u.assertKept(before, u.readRecords())
	u.partnerDown.Store(false)
	u.endpoint.down.Store(false)
	all, eur := slices.Concat(timedOutPayments, waiting, retriedSteps, unreadWork), 1_000_000
	for _, l := range all {
		if l.finish != nil {
			u.T.Log("finishing", l.id)
			s := u.staffOf(left[l.id]).Status(left[l.id].GetReference())
			require.Equal(u.T, left[l.id].GetWait().GetId(), s.GetWait().GetId(), "%s is still in its wait: %v", l.id, s)
			l.finish(u, s)
		}
	}
	for _, l := range all {
		u.staffOf(left[l.id]).AwaitEnd(left[l.id].GetReference(), l.ends)
		eur += l.eur
	}

	u.Maker.AssertBalance("eur", fmt.Sprint(eur, ".00"), "0.00")
	u.assertBooksAreClosed()
	u.assertEachWasSentOnce()
	u.assertEveryEndingWasTold(secrets)
	assert.Contains(u.T, u.MustSluice("doctor"), "All is well")
}

func (u *upgrade) staffOf(s *pb.Status) *testbed.User { return u.Operator.In(s.GetOrg()) }

func TestUpgradeOfASandboxFolder(t *testing.T) {
	t.Parallel()
	w := &testbed.World{T: t, Dir: testbed.Dir(t.TempDir())}
	old := testenv.Release(t, released)
	w.Boot(old)
	pay := strings.Fields("start payment p --account eur --amount 100 --to Ada --iban DE89370400440532013000 --watch")
	out, err := w.Run(old, pay...)
	require.NoError(t, err, out)
	w.Up.Stop()

	w.Boot(testbed.SluicePath(t))
	w.MeetUsers()
	w.MustSluice(pay...)
	w.AssertPaid()
	w.MustSluice("sandbox", "return", "p")
	w.Maker.AwaitEnd(w.Maker.AwaitAll(pb.Kind_KIND_RETURN, 1)[0], process.Completed)
	w.AssertUntouched()
	assert.Len(t, w.Transfers(), 1)
}
