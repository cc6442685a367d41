package limit_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/money"
	"github.com/sluice-gateway/sluice/internal/money/limit"
)

// The seed is fixed, so that every run is the same. -rapid.seed=0 picks a random one.
var _ = flag.Set("rapid.seed", "1")

const (
	one, two, daily, total = limit.ApprovalFrom, limit.TwoApproversFrom, limit.DailyUnapproved, limit.DailyTotal
	none                   = limit.None
	// back stands for going back to the platform's.
	back limit.Value = -1
)

var platform = limit.Values{one: 100}

func byOrg(to limit.Values) limit.Change {
	c := limit.Change{To: map[limit.Name]*limit.Value{}}
	for name, value := range to {
		if c.To[name] = &value; value == back {
			c.To[name] = nil
		}
	}
	return c
}

func byOperator(to limit.Values) limit.Change {
	c := byOrg(to)
	c.ByOperator = true
	return c
}

func after(changes ...limit.Change) (s limit.Settings) {
	for _, c := range changes {
		s = s.Plan(c, platform).Settings
	}
	return s
}

func inOrder(f limit.InForce) (values [4]limit.Value) {
	for i, name := range limit.Names {
		values[i] = f[name].Value
	}
	return values
}

func TestWhoApprovesAChangeAndWhatItLeaves(t *testing.T) {
	t.Parallel()
	type v = limit.Values
	tightened, granted, imposed := byOrg(v{one: 50}), byOperator(v{one: 500}), byOperator(v{one: 20})
	for name, c := range map[string]struct {
		earlier  limit.Settings
		to       v
		operator bool
		want     [4]limit.Value
	}{
		"tighter, and the daily limit follows":  {after(), v{one: 50}, false, [4]limit.Value{50, none, 500, none}},
		"as the platform's":                     {after(), v{one: 100}, false, [4]limit.Value{100, none, 1000, none}},
		"looser":                                {after(), v{one: 101}, true, [4]limit.Value{101, none, 1010, none}},
		"one tighter and one looser":            {after(), v{one: 50, daily: 1001}, true, [4]limit.Value{50, none, 1001, none}},
		"a daily limit within the platform's":   {after(), v{one: 10, daily: 900}, false, [4]limit.Value{10, none, 900, none}},
		"two approvers below the threshold":     {after(), v{two: 30}, false, [4]limit.Value{30, 30, 300, none}},
		"what is left out stays":                {after(tightened), v{total: 7}, false, [4]limit.Value{50, none, 500, 7}},
		"undoing the org's own":                 {after(tightened), v{one: back}, false, [4]limit.Value{100, none, 1000, none}},
		"a grant over the org's own":            {after(tightened), v{one: 500}, true, [4]limit.Value{500, none, 5000, none}},
		"tightening a grant in part":            {after(granted), v{one: 200}, false, [4]limit.Value{200, none, 2000, none}},
		"taking that back":                      {after(granted, byOrg(v{one: 200})), v{one: 500}, true, [4]limit.Value{500, none, 5000, none}},
		"giving a grant up":                     {after(granted), v{one: back}, false, [4]limit.Value{100, none, 1000, none}},
		"loosening through a default":           {after(granted, byOrg(v{daily: 300})), v{daily: back}, true, [4]limit.Value{500, none, 5000, none}},
		"loosening what operators imposed":      {after(imposed), v{one: 21}, true, [4]limit.Value{21, none, 210, none}},
		"undoing it":                            {after(imposed), v{one: back}, true, [4]limit.Value{100, none, 1000, none}},
		"loosening what follows from it":        {after(imposed), v{daily: 201}, true, [4]limit.Value{20, none, 201, none}},
		"undoing the org's own below it":        {after(imposed, byOrg(v{one: 5})), v{one: 20}, false, [4]limit.Value{20, none, 200, none}},
		"lifting a total that operators impose": {after(byOperator(v{total: 9})), v{total: none}, true, [4]limit.Value{100, none, 1000, none}},
	} {
		plan := c.earlier.Plan(byOrg(c.to), platform)
		assert.Equal(t, c.operator, plan.NeedsOperator, name)
		assert.Equal(t, c.want, inOrder(plan.After), name)
	}
}

func TestALaterConfigBindsTheOrgsOwnAndNotTheOperators(t *testing.T) {
	t.Parallel()
	s := after(byOrg(limit.Values{one: 50, daily: 900}), byOperator(limit.Values{total: 5000}))
	assert.Equal(t, [4]limit.Value{10, none, 100, 5000}, inOrder(s.InForce(limit.Values{one: 10, total: 70})))
	assert.Equal(t, [4]limit.Value{50, none, 900, 5000}, inOrder(s.InForce(limit.Values{one: 1000})))
	assert.Equal(t, [4]limit.Value{0, none, 0, 5000}, inOrder(s.InForce(nil)))
	assert.EqualValues(t, money.MaxMinor, after().InForce(limit.Values{one: money.MaxMinor})[daily].Value)
}

func TestWhateverAnOrgApprovesItGetsPastNeitherPlatformNorOperators(t *testing.T) {
	t.Parallel()
	values := func(from ...limit.Value) *rapid.Generator[map[limit.Name]limit.Value] {
		return rapid.MapOf(rapid.SampledFrom(limit.Names), rapid.SampledFrom(append(from, 0, 1, 5, 10, 50, 100, 500)))
	}
	rapid.Check(t, func(t *rapid.T) {
		platform := values().Draw(t, "platform")
		var s, restored limit.Settings
		var history []limit.Settings
		for range 8 {
			change := byOrg(values(back).Draw(t, "to"))
			change.ByOperator = rapid.Bool().Draw(t, "by an operator")
			plan := s.Plan(change, platform)
			require.True(t, plan.Within(plan.Before.Values(), plan.After.Values()))
			for _, name := range limit.Names {
				now, imposed := plan.After[name].Value, s.Operators[name].Value
				if !plan.NeedsOperator && now > plan.Before[name].Value {
					require.LessOrEqual(t, now, limit.Settings{}.InForce(platform)[name].Value, name)
					require.True(t, imposed == nil || now <= *imposed, name)
				}
				if to := change.To[name]; to != nil {
					require.LessOrEqual(t, now, *to, name)
				}
			}
			s, history = plan.Settings, append(history, plan.Settings)
		}
		for _, lost := range rapid.Permutation(history).Draw(t, "put back") {
			restored = restored.Merge(lost)
		}
		require.Equal(t, s, restored)
	})
}
