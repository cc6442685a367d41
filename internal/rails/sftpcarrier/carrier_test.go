package sftpcarrier

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"golang.org/x/crypto/ssh"

	"github.com/sluice-gateway/sluice/internal/dev/sshd"
	"github.com/sluice-gateway/sluice/internal/platform/config"
)

func TestFilesGoBothWays(t *testing.T) {
	t.Parallel()
	for name, flags := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, flags...)
			s.files.UnreadableAfter = 100 * time.Millisecond
			c := s.carrier()
			s.run(c)
			s.put(s.files.Outbox, "a.xml", "order")
			s.put(s.Config.Inbox, "b.xml", "answer")
			s.awaitFiles(s.Config.Outbox, "order")
			s.awaitFiles(c.path(sentFolder), "order")
			s.awaitFiles(s.files.Outbox)
			s.awaitFiles(s.Config.Inbox)
			s.awaitFiles(s.files.Inbox, "answer")
		})
	}
}

func TestAWrongKeyIsRefusedAndNamedOnce(t *testing.T) {
	t.Parallel()
	other, otherPublic, err := sshd.NewKey()
	require.NoError(t, err)
	for name, spoil := range map[string]func(*config.SFTP) (want string){
		"the server's": func(c *config.SFTP) string {
			keys, err := c.HostKeys()
			require.NoError(t, err)
			c.HostKey = otherPublic
			return "host key is ssh-ed25519 " + ssh.FingerprintSHA256(keys[0])
		},
		"ours": func(c *config.SFTP) string { c.PrivateKey = config.Secret(other); return errLogin.Error() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			want := spoil(s.files.SFTP)
			s.put(s.files.Outbox, "a.xml", "order")
			s.run(s.carrier())
			s.awaitLog(want)
			s.await("three tries", func() bool { return strings.Count(s.Log(), "[preauth]") >= 3 })
			assert.Equal(t, 1, strings.Count(s.logged(), "SFTP is failing"))
			assert.NotContains(t, s.logged(), strings.Split(string(s.files.SFTP.PrivateKey), "\n")[2])
			assert.Equal(t, []string{"a.xml"}, names(s.files.Outbox))
			assert.Empty(t, names(s.Config.Outbox))
		})
	}
}

func TestAnOutageIsMeasuredAndLeavesFilesInTheOutbox(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.SetDown(true)
	s.put(s.files.Outbox, "a.xml", "order")
	c, reader := s.carrier(), metric.NewManualReader()
	require.NoError(t, c.Measure(metric.NewMeterProvider(metric.WithReader(reader)).Meter("")))
	total := func() (sum int64) {
		var all metricdata.ResourceMetrics
		require.NoError(t, reader.Collect(t.Context(), &all))
		for _, m := range all.ScopeMetrics[0].Metrics {
			for _, point := range m.Data.(metricdata.Gauge[int64]).DataPoints {
				sum += point.Value
			}
		}
		return sum
	}
	s.run(c)
	s.awaitLog("SFTP is failing")
	assert.EqualValues(t, 1, total())
	assert.Equal(t, []string{"a.xml"}, names(s.files.Outbox))

	s.SetDown(false)
	s.awaitFiles(s.Config.Outbox, "order")
	assert.Contains(t, s.logged(), "SFTP works again")
	assert.Zero(t, total())
}

func TestAHangingConnectionIsReplaced(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	c := s.carrier()
	c.pace.silence = 2 * time.Second
	var sent atomic.Int64
	s.SetTap(func(toServer bool, n int) bool {
		if toServer && sent.Add(int64(n)) > 100_000 {
			s.SetTap(nil)
			<-t.Context().Done()
		}
		return true
	})
	order := strings.Repeat("order", 100_000)
	s.put(s.files.Outbox, "a.xml", order)
	s.run(c)
	s.awaitFiles(c.path(sentFolder), order)
	assert.Contains(t, s.logged(), "said nothing for 2s")
	assert.Equal(t, []string{"a.xml"}, names(s.Config.Outbox))
}

func TestWorkersShareOneConnectionAndOutlastEachOther(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, second := s.carrier(), s.carrier()
	s.put(first.path(), "turn", "a worker that died")
	first.pace.absence, second.pace.absence = 100*time.Millisecond, time.Hour
	s.run(second)
	stop := s.run(first)
	s.put(s.files.Outbox, "a.xml", "first")
	s.awaitFiles(first.path(sentFolder), "first")
	assert.Equal(t, 1, strings.Count(s.Log(), "Accepted publickey"))

	stop()
	s.put(s.files.Outbox, "b.xml", "second")
	s.awaitFiles(s.Config.Outbox, "first", "second")
}
