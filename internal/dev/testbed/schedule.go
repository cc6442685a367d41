package testbed

import (
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Midnight is the start of a bank's next day. It makes a payment due within seconds, on the real clock.
type Midnight struct{ At time.Time }

// MidnightIn is the one that comes after a while.
func MidnightIn(while time.Duration) Midnight {
	const day = 24 * 60 * 60
	at := time.Now().Add(while).Truncate(time.Second)
	return Midnight{at.In(time.FixedZone("", day-1-int((at.Unix()-1)%day)))}
}

// Zone is the timeZone that the partner's config must have.
func (m Midnight) Zone() string { return m.At.Format("-07:00:00") }

// Day is the executeOn that is due then. Asked for after that midnight, it is today, and so paid at once.
func (m Midnight) Day() string { return m.At.Format(time.DateOnly) }

// Due schedules a payment in euros for that day. It goes by SEPA instant, which is open whatever day the test runs on.
func (m Midnight) Due(p *pb.Payment) {
	if p.ExecuteOn = m.Day(); p.GetBeneficiary().GetAccount() == "" {
		p.Scheme = pb.Scheme_SCHEME_SEPA_INSTANT
	}
}

// MidnightIn moves the sandbox partner's time zone, for the servers and workers that start next.
func (c *Cluster) MidnightIn(while time.Duration) Midnight {
	c.T.Helper()
	m := MidnightIn(while)
	c.timeZone = m.Zone()
	c.WriteConfig()
	return m
}
