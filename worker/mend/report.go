package mend

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/store"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Gap is how the two stores differ about a process.
type Gap string

// The gaps. The first two are mended from Temporal, and the next two from the database.
const (
	NoRecord       Gap = "not in the database"
	RecordBehind   Gap = "the database is behind"
	NoWorkflow     Gap = "not in Temporal"
	WorkflowBehind Gap = "Temporal is behind"
	Unknown        Gap = "cannot be compared"
)

// Difference is one process about which the stores differ.
type Difference struct {
	// Process is ORG/ID.
	Process   string            `json:"process"`
	Reference process.Reference `json:"reference,omitempty"`
	Gap       Gap               `json:"gap"`
	// Database and Temporal say how far each has it.
	Database string `json:"database"`
	Temporal string `json:"temporal"`
}

// Report is the result of Run.
type Report struct {
	// Stop says why sends were stopped. It is empty if the stores agree.
	Stop        string       `json:"stop,omitempty"`
	Differences []Difference `json:"differences"`
	// Unmended is what a person must see to.
	Unmended []string `json:"unmended"`
	// Lifted is set once sends go on.
	Lifted bool `json:"lifted"`
}

func (r *Report) add(subjects []*subject) {
	for _, p := range subjects {
		if p.gap != "" {
			reference := process.ReferenceOf(p.record.Status)
			if p.live != nil {
				reference = process.ReferenceOf(p.live)
			}
			r.Differences = append(r.Differences, Difference{p.name(), reference, p.gap, standing(p.record.Status), standing(p.live)})
		}
		if p.problem != "" {
			r.Unmended = append(r.Unmended, p.name()+": "+p.problem)
		}
		if p.gap == NoRecord && p.live.GetKind() == pb.Kind_KIND_RECONCILIATION {
			r.Unmended = append(r.Unmended, p.name()+": its statement and its lines were only in the database; upload the statement again")
		}
	}
}

func standing(s *pb.Status) string {
	switch {
	case s == nil:
		return "nothing"
	case s.GetWait() != nil:
		return "waiting for " + process.Word(s.GetWait().GetKind())
	default:
		return process.Word(s.GetState())
	}
}

// String gives a line to each difference, and to each thing that cannot be mended.
func (r Report) String() string {
	var lines strings.Builder
	for _, d := range r.Differences {
		fmt.Fprintf(&lines, "%s (%s): %s. Database: %s. Temporal: %s.\n", d.Process, d.Reference, d.Gap, d.Database, d.Temporal)
	}
	for _, problem := range r.Unmended {
		fmt.Fprintln(&lines, "Cannot be mended:", problem)
	}
	return lines.String()
}

// filesToReadAgain names the banks whose credits were lost. Only their files show how each credit was told of,
// without which a later report of one would be booked anew.
func (s stores) filesToReadAgain(subjects []*subject, since store.Mark) (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(s.config.Partners)) {
		if s.config.Partners[name].Files != nil && slices.ContainsFunc(subjects, func(p *subject) bool {
			return p.gap == NoRecord && p.live.GetStartedBy() == string(name)
		}) {
			notes = append(notes, fmt.Sprintf("%s: have its files since %s read again, from done/ and oldest first, before any new one",
				name, since.SetAt.UTC().Format(time.RFC3339)))
		}
	}
	return notes
}
