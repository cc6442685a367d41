package partner_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/platform/partner"
)

func TestRetryAfterIsSecondsOrADateAndBounded(t *testing.T) {
	t.Parallel()
	now := time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "7": 7 * time.Second, "99999999999999999999": time.Hour,
		"Mon, 04 Jan 2027 12:01:30 GMT": 90 * time.Second, "Mon, 04 Jan 2027 11:00:00 GMT": 0, "Mon, 04 Jan 2038 12:00:00 GMT": time.Hour,
	} {
		assert.Equal(t, want, partner.RetryAfter(http.Header{"Retry-After": {value}}, now), value)
	}
}
