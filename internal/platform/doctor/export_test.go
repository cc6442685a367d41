package doctor

import "testing"

var Quiet = quiet

// TrustEveryWait treats the test's few waits as a full system's older ones are treated.
func TrustEveryWait(t *testing.T) {
	t.Helper()
	before := latestWaits
	latestWaits = 0
	t.Cleanup(func() { latestWaits = before })
}
