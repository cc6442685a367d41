package webhook

import (
	"cmp"
	"context"
	"slices"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	// lease is how long a delivery belongs to the worker that took it, should that die.
	lease = partner.Timeout + 5*time.Second

	longestPause = time.Hour
	giveUpAfter  = 5 * 24 * time.Hour
	// longestRest is how long the retries to a failing endpoint are held back. First attempts never are.
	longestRest = time.Minute
)

func init() { store.Subscribe(owe) }

// owe queues new events for each of their org's endpoints.
func owe(tx store.Tx, org process.Org, events store.Set, at time.Time) store.Statement {
	return events.Do(tx, `INSERT INTO deliveries (org, endpoint, number, owed_since, due_at)
		SELECT org, id, number, $2, $2 FROM endpoints CROSS JOIN `+store.Numbered+` WHERE org = $1`, org, at.UnixMicro())
}

// selectDue hops through the index from one org that is owed something to the next, so its cost grows
// neither with the endpoints that are owed nothing nor with a backlog.
const selectDue = `WITH RECURSIVE owed (org) AS (
		SELECT MIN(org) FROM deliveries WHERE state = 1
		UNION ALL SELECT (SELECT MIN(org) FROM deliveries WHERE state = 1 AND org > owed.org) FROM owed WHERE org IS NOT NULL)
	` + selectEndpoints + `e WHERE org IN (SELECT org FROM owed) AND quiet_until <= $1 AND (
		(SELECT MIN(due_at) FROM deliveries WHERE state = 1 AND org = e.org AND endpoint = e.id AND retry = 0) <= $1 OR rests_until <= $1 AND
		(SELECT MIN(due_at) FROM deliveries WHERE state = 1 AND org = e.org AND endpoint = e.id AND retry = 1) <= $1)`

// due lists the endpoints for which take has something.
func (c *Courier) due(ctx context.Context) ([]Endpoint, error) {
	return store.All(ctx, c.db, scanEndpoint, selectDue, time.Now().UnixMicro())
}

// oldestDue selects up to $5 of an endpoint's first attempts, or of its retries, that were due by $4.
const oldestDue = `org = $1 AND endpoint = $2 AND number IN (
	SELECT number FROM deliveries WHERE state = 1 AND org = $1 AND endpoint = $2 AND retry = $3 AND due_at <= $4 ORDER BY due_at LIMIT $5)`

type delivery struct {
	number, owedSince int64
}

func scanDelivery(row store.Row) (d delivery, err error) {
	err = row.Scan(&d.number, &d.owedSince)
	return d, err
}

// take leases a batch. First attempts go first, so that no backlog delays a new event.
func (c *Courier) take(ctx context.Context, k Key) (e Endpoint, taken []delivery, err error) {
	now := time.Now()
	err = c.db.Write(ctx, func(tx store.Tx) error {
		// The lock on the endpoint makes workers take their batches in turn.
		if _, err := tx.ExecContext(ctx, `UPDATE endpoints SET url = url WHERE org = $1 AND id = $2`, k.Org, k.ID); err != nil {
			return err
		}
		if e, err = Get(ctx, tx, k); err != nil || e.quietUntil > now.UnixMicro() {
			return err
		}
		fill := func(retry int) error {
			more, err := store.All(ctx, tx, scanDelivery, `UPDATE deliveries SET due_at = $6 WHERE `+oldestDue+` RETURNING number, owed_since`,
				k.Org, k.ID, retry, now.UnixMicro(), atOnce-len(taken), now.Add(lease).UnixMicro())
			taken = append(taken, more...)
			return err
		}
		if err := fill(0); err != nil || e.restsUntil > now.UnixMicro() {
			return err
		}
		return fill(1)
	})
	return e, taken, err
}

// Next says what becomes of a delivery that failed after being owed for so long. Waiting that long
// again doubles each pause.
func Next(owed time.Duration) (pb.DeliveryState, time.Duration) {
	if owed > giveUpAfter {
		return pb.DeliveryState_DELIVERY_STATE_GIVEN_UP, 0
	}
	return pb.DeliveryState_DELIVERY_STATE_PENDING, min(longestPause, max(time.Second, owed))
}

func anyTaken(attempts []attempt) bool {
	return slices.ContainsFunc(attempts, func(a attempt) bool { return a.taken })
}

func (c *Courier) note(ctx context.Context, e Endpoint, attempts []attempt) error {
	now := time.Now()
	return c.db.Write(ctx, func(tx store.Tx) error {
		// The endpoint is locked first, as in take.
		if err := noteHealth(ctx, tx, e, anyTaken(attempts), now); err != nil {
			return err
		}
		if err := noteAsked(ctx, tx, e, attempts, now); err != nil {
			return err
		}
		for _, a := range attempts {
			state, pause := Next(now.Sub(time.UnixMicro(a.owedSince)))
			if a.taken {
				state = pb.DeliveryState_DELIVERY_STATE_DELIVERED
			}
			// A resend that was asked for meanwhile has changed owed_since, and still stands.
			if _, err := tx.ExecContext(ctx, `UPDATE deliveries SET state = $1, retry = 1, due_at = $2, attempts = attempts + 1, last_at = $3, last_result = $4
				WHERE org = $5 AND endpoint = $6 AND number = $7 AND owed_since = $8`,
				int32(state), now.Add(pause).UnixMicro(), now.UnixMicro(), a.result, e.Org, e.ID, a.number, a.owedSince); err != nil {
				return err
			}
		}
		return nil
	})
}

// noteAsked holds back all deliveries to an endpoint that answered with Retry-After, new events too.
func noteAsked(ctx context.Context, tx store.Tx, e Endpoint, attempts []attempt, now time.Time) error {
	longest := slices.MaxFunc(attempts, func(a, b attempt) int { return cmp.Compare(a.asked, b.asked) }).asked
	if longest <= 0 {
		return nil
	}
	_, err := tx.ExecContext(ctx, `UPDATE endpoints SET quiet_until = $3 WHERE org = $1 AND id = $2 AND quiet_until < $3`, e.Org, e.ID, now.Add(longest).UnixMicro())
	return err
}

// noteHealth rests an endpoint for as long as it has been failing, so a dead one's backlog costs few writes.
func noteHealth(ctx context.Context, tx store.Tx, e Endpoint, well bool, now time.Time) error {
	const set = `UPDATE endpoints SET failing_since = $3, rests_until = $4 WHERE org = $1 AND id = $2`
	if well {
		_, err := tx.ExecContext(ctx, set+` AND failing_since > 0`, e.Org, e.ID, 0, 0)
		return err
	}
	since := cmp.Or(e.failingSince, now.UnixMicro())
	rest := min(longestRest, now.Sub(time.UnixMicro(since)))
	if _, err := tx.ExecContext(ctx, set, e.Org, e.ID, since, now.Add(rest).UnixMicro()); err != nil {
		return err
	}
	// At that pace, most of a large backlog would never get the attempt that gives it up.
	_, err := tx.ExecContext(ctx, `UPDATE deliveries SET state = $6 WHERE `+oldestDue,
		e.Org, e.ID, 1, now.Add(-giveUpAfter).UnixMicro(), rowsAtOnce, int32(pb.DeliveryState_DELIVERY_STATE_GIVEN_UP))
	return err
}
