package workflows

import "go.temporal.io/sdk/workflow"

// change is something that a workflow does otherwise than it did in the release. A history that passed the
// place under the release replays as it went. Any other process, also one that was open then, goes the new way.
type change string

const (
	// secondOperator: an operator's rejection first recalls the transfer, and may need a second operator.
	secondOperator change = "second-operator"
	// honestRetry: an operator's retry sends what never arrived, and waits only for what the rail has.
	honestRetry change = "honest-retry"
	// samePerson: subjects that differ only in case or in invisible characters are one person.
	samePerson change = "same-person"
	// directedElsewhere: a pay-in that goes to another org does not end as credited to its own.
	directedElsewhere change = "directed-elsewhere"
	// freshAlert: an approved alert is held against the facts again before it is posted.
	freshAlert change = "fresh-alert"
)

// has adds events to the history, so ask only where the two ways part.
func (r *run) has(c change) bool {
	return workflow.GetVersion(r.ctx, string(c), workflow.DefaultVersion, 1) == 1
}
