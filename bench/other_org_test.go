package bench

import (
	"context"
	"crypto/rand"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/load"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/process"
)

// otherFigures are the times of another org's single payments: two medians, and the worst beside a batch.
type otherFigures struct {
	QuietMS     float64 `json:"quietMs"`
	MeanwhileMS float64 `json:"meanwhileMs"`
	SlowestMS   float64 `json:"slowestMs"`
	Payments    int     `json:"payments"`
}

// otherOrg makes single payments through the sandbox's HTTP rail.
type otherOrg struct {
	payer   *load.Payer
	quietMS float64
}

// newOtherOrg times its payments on a quiet system, once that is warm.
func newOtherOrg(b *testing.B, w *testbed.World) otherOrg {
	b.Helper()
	maker := w.User("otto", "other", process.Maker)
	payer := &load.Payer{
		API: maker.API(), Org: "other",
		Payment: testbed.Payment(testbed.Amount("1"), func(p *pb.Payment) { p.Scheme = pb.Scheme_SCHEME_SEPA_INSTANT }),
		As: func(ctx context.Context, _ process.Role) context.Context {
			return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+maker.Token)
		},
	}
	alone(b, 5, payer.Pay)
	return otherOrg{payer, alone(b, 15, payer.Pay)}
}

// paysDuring makes one payment after another, with a second's rest between them, for as long as some work takes.
func (o otherOrg) paysDuring(b *testing.B, work func()) otherFigures {
	b.Helper()
	working, done := context.WithCancel(b.Context())
	defer done()
	var times []float64
	var paying errgroup.Group
	paying.Go(func() error {
		for working.Err() == nil {
			began := time.Now()
			if err := o.payer.Pay(b.Context(), rand.Text()); err != nil {
				return err
			}
			times = append(times, testbed.Millis(time.Since(began)))
			select {
			case <-time.After(time.Second):
			case <-working.Done():
			}
		}
		return nil
	})
	work()
	done()
	require.NoError(b, paying.Wait())
	return otherFigures{o.quietMS, median(times), slices.Max(times), len(times)}
}
