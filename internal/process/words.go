package process

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Word is an enum value as it reads in a sentence: "approval expired" for REASON_APPROVAL_EXPIRED.
func Word(value fmt.Stringer) string {
	_, name, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(value.String(), "ENTRY_"), "DELIVERY_"), "_")
	return strings.ToLower(strings.ReplaceAll(name, "_", " "))
}

// StepWord is a step as it reads in a sentence. That of a kind from outside has a name of its own.
func StepWord(item *pb.TimelineItem) string {
	if item.GetStep() == pb.Step_STEP_CUSTOM {
		return item.GetName()
	}
	return Word(item.GetStep())
}

// String reads "alice through billing".
func (p Person) String() string { return strings.Join(p, " through ") }

// Fact is a labelled detail.
type Fact struct {
	Label, Value string
	// Account or Process is the ORG/ID of what the value names, if it names one.
	Account, Process string
}

// Facts leaves out a fact with nothing in it.
type Facts []Fact

// Put adds a fact.
func (f *Facts) Put(fact Fact) {
	if fact.Value != "" {
		*f = append(*f, fact)
	}
}

// Add adds a fact that names nothing else.
func (f *Facts) Add(label, value string) { f.Put(Fact{Label: label, Value: value}) }

// Link adds a fact that names a process, which is found under its org and its id or reference.
func (f *Facts) Link(label, value, org, id string) {
	f.Put(Fact{Label: label, Value: value, Process: org + "/" + id})
}

// Count adds a number, unless it is zero.
func (f *Facts) Count(label string, n int64) {
	if n > 0 {
		f.Add(label, strconv.FormatInt(n, 10))
	}
}

// Stage is a step or a wait.
type Stage struct {
	Step pb.Step
	Wait pb.Wait
}

// StageOf is the stage that an item on the timeline is a turn of.
func StageOf(item *pb.TimelineItem) Stage { return Stage{item.GetStep(), item.GetWait()} }

// Reached reports whether a process has come to a stage.
func Reached(s *pb.Status, at Stage) bool {
	return slices.ContainsFunc(s.GetTimeline(), func(item *pb.TimelineItem) bool { return StageOf(item) == at })
}

// NoMoney is where the money is in a process that has moved none.
const NoMoney = "No money has moved"

// Meaning is a verdict in the words of the process that it decides.
type Meaning struct {
	Label string
	// Effect is set for what cannot be undone, and must be confirmed.
	Effect string
}

// Choices are the two answers to a wait.
type Choices struct {
	Approve, Reject Meaning
	// Fields go with an approval.
	Fields []Field
}

// Queue is the heading of a list. Its Name is in its address.
type Queue struct{ Name, Title, About, Empty string }
