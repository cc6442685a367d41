package limit

import (
	"maps"
	"time"
)

// Settings are what changes have set for one org and currency. They are stored as JSON.
type Settings struct {
	// Operators' take the place of the platform's, whether looser or tighter.
	Operators Layer `json:"operators,omitempty"`
	// Own are the org's.
	Own Layer `json:"own,omitempty"`
}

// Layer has the last word of one side on each limit.
type Layer map[Name]Setting

// Setting has no value once it has been taken back.
type Setting struct {
	Value *Value `json:"value,omitempty"`
	Stamp
}

// Stamp says which change made a setting.
type Stamp struct {
	Process    string    `json:"process"`
	AskedBy    string    `json:"askedBy"`
	ApprovedBy string    `json:"approvedBy"`
	At         time.Time `json:"at"`
}

// Merge keeps the later of each two settings. So a restore can put changes back twice, and in any order.
func (s Settings) Merge(other Settings) Settings {
	return Settings{s.Operators.merge(other.Operators), s.Own.merge(other.Own)}
}

func (l Layer) merge(other Layer) Layer {
	merged := Layer{}
	maps.Copy(merged, l)
	for name, setting := range other {
		if known, ok := merged[name]; !ok || setting.At.After(known.At) {
			merged[name] = setting
		}
	}
	return merged
}

// next is now, unless a clock that was ahead has stamped a setting.
func (s Settings) next(now time.Time) time.Time {
	for _, layer := range []Layer{s.Operators, s.Own} {
		for _, setting := range layer {
			if !now.After(setting.At) {
				now = setting.At.Add(time.Microsecond)
			}
		}
	}
	return now
}

// Change asks for new limits.
type Change struct {
	// To has the limits that it names. A nil one goes back to the platform's.
	To map[Name]*Value
	// ByOperator is set if an operator asks, and not the org.
	ByOperator bool
	Stamp      Stamp
}

// Plan is what a change would do.
type Plan struct {
	Before, After InForce
	Settings      Settings
	// NeedsOperator is set if the change is not for the org's approvers.
	NeedsOperator bool
}

// Plan works a change out. The org's approvers may tighten any limit, and loosen one as far as both the platform
// and its operators allow.
func (s Settings) Plan(c Change, platform Values) Plan {
	p := Plan{Before: s.InForce(platform), NeedsOperator: c.ByOperator}
	general, granted := Settings{}.InForce(platform), Settings{Operators: s.Operators}.InForce(platform)
	beyondOrg := func(name Name, v Value) bool {
		return v > max(p.Before[name].Value, min(general[name].Value, granted[name].Value))
	}

	c.Stamp.At = s.next(c.Stamp.At)
	made := Settings{Operators: Layer{}, Own: Layer{}}
	for name, to := range c.To {
		set, imposed := Setting{to, c.Stamp}, s.Operators[name].Value
		switch {
		case to == nil:
			// The org may give up what operators have granted it, and not what they have imposed.
			p.NeedsOperator = p.NeedsOperator || imposed != nil && *imposed <= general[name].Value
		case c.ByOperator || beyondOrg(name, *to):
			p.NeedsOperator = true
		default:
			made.Own[name] = set
			continue
		}
		made.Operators[name], made.Own[name] = set, Setting{Stamp: c.Stamp}
	}
	p.Settings = s.Merge(made)
	p.After = p.Settings.InForce(platform)
	// A limit that follows another can loosen without being named.
	for name, after := range p.After {
		p.NeedsOperator = p.NeedsOperator || beyondOrg(name, after.Value)
	}
	return p
}

// Within reports whether the plan loosens nothing by more than was shown, as going from before to after.
func (p Plan) Within(before, after Values) bool {
	for _, name := range Names {
		if from, to := p.Before[name].Value, p.After[name].Value; to > from && (from < before[name] || to > after[name]) {
			return false
		}
	}
	return true
}
