package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// reportMedian times each round of a benchmark.
func reportMedian(b *testing.B, round func(id string)) {
	b.Helper()
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		round(fmt.Sprint("p", len(times)))
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(0, "ns/op")
}

// follow waits for the end by long polls, as a client should.
func (u *user) follow(s *pb.Status) (*pb.Status, error) {
	for !process.Ended(s) {
		res, err := u.api().GetStatus(u.ctx(), &pb.GetStatusRequest{Org: u.org, Id: s.GetId(), AfterVersion: new(s.GetVersion())})
		if err != nil {
			return nil, err
		}
		s = res.GetStatus()
	}
	return s, nil
}

func BenchmarkUpInANewFolder(b *testing.B) {
	reportMedian(b, func(string) { newWorld(b).up.signal(syscall.SIGKILL) })
}

func BenchmarkPaymentFromStartToCompleted(b *testing.B) {
	b.Run("gRPC", func(b *testing.B) {
		w := newWorld(b)
		reportMedian(b, func(id string) {
			s, err := w.maker.follow(w.maker.pay(id, amount("1")))
			require.NoError(b, err)
			require.Equal(b, pb.State_STATE_COMPLETED, s.GetState())
		})
	})
	b.Run("JSON", func(b *testing.B) {
		w := newWorld(b)
		reportMedian(b, func(id string) {
			_, body := w.maker.json(http.MethodPost, "/v1/orgs/demo/workflows", strings.Replace(goodStart, `"p"`, `"`+id+`"`, 1))
			for !strings.Contains(body, "STATE_COMPLETED") {
				version := decodeJSON[struct{ Status struct{ Version string } }](b, body).Status.Version
				require.NotEmpty(b, version, body)
				_, body = w.maker.json(http.MethodGet, "/v1/orgs/demo/workflows/"+id+"?afterVersion="+version, "")
			}
		})
	})
	b.Run("command", func(b *testing.B) {
		w := newWorld(b)
		reportMedian(b, func(id string) {
			require.Contains(b, w.mustSluice("start", "payment", id, "--account", "eur", "--amount", "1", "--to", "Ada",
				"--iban", "DE89370400440532013000", "--watch"), "completed")
		})
	})
}
