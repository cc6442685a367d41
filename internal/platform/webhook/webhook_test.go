package webhook_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/webhook"
)

// These only call the check. No connection is made.

func TestOnlyPublicOrAllowedAddressesPass(t *testing.T) {
	t.Parallel()
	control := func(g webhook.Guard, address string) error {
		return g.Control("tcp", netip.AddrPortFrom(netip.MustParseAddr(address), 443).String(), nil)
	}
	for _, private := range strings.Fields(`127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254
		100.100.100.200 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::127.0.0.1 fe80::1%eth0 fd00:ec2::254 ff02::1
		64:ff9b::a00:1 2002:a00:1:: 2001:0:a00:1::`) {
		require.ErrorIs(t, control(nil, private), webhook.ErrPrivate, private)
	}
	for _, public := range strings.Fields(`1.1.1.1 172.32.0.1 100.128.0.1 ::ffff:1.1.1.1 2606:4700::1111`) {
		require.NoError(t, control(nil, public), public)
	}
	office := webhook.Guard{netip.MustParsePrefix("10.1.0.0/16")}
	require.NoError(t, control(office, "::ffff:10.1.2.3"))
	require.ErrorIs(t, control(office, "10.2.0.1"), webhook.ErrPrivate)
}

func TestAHopelessURLIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	guard := webhook.Guard{netip.MustParsePrefix("10.1.0.0/16")}
	for url, want := range map[string]string{
		"https://LOCALHOST/x": "not public", "https://[::1]/": "not public", "http://10.2.0.1/": "not public",
		"http://example.com/": "must be https", "file:///etc/hosts": "https URL", "https://a:b@example.com/": "password", "": "https URL",
	} {
		require.ErrorContains(t, guard.CheckURL(url), want, url)
	}
	require.NoError(t, guard.CheckURL("https://example.com/hooks"))
	require.NoError(t, guard.CheckURL("http://10.1.0.5:8000/hooks"))
}

func TestRetriesBackOffAndLastFiveDays(t *testing.T) {
	t.Parallel()
	var owed time.Duration
	var pauses []time.Duration
	for state, pause := webhook.Next(0); state == pb.DeliveryState_DELIVERY_STATE_PENDING; state, pause = webhook.Next(owed) {
		owed, pauses = owed+pause, append(pauses, pause)
	}
	assert.Equal(t, []time.Duration{time.Second, time.Second, 2 * time.Second, 4 * time.Second}, pauses[:4])
	assert.Equal(t, time.Hour, pauses[len(pauses)-1])
	assert.InDelta(t, 120, owed.Hours(), 1)
}
