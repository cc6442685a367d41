package process

import (
	"context"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Kind is all that Sluice knows of one kind of process, but for its workflow. Each has a folder in internal/kinds.
type Kind interface {
	Traits() Traits
	KindRules
	KindWords
}

// Traits are what never differs between two processes of a kind.
type Traits struct {
	// Enum is KIND_CUSTOM for every kind from outside.
	Enum pb.Kind
	// Message is an empty one of the kind's type.
	Message proto.Message
	// Word is the kind in a sentence, and Workflow the name of its workflow in Temporal.
	Word, Workflow string
	// TaskQueue is set for a kind that does not share the payments'.
	TaskQueue string
	// Hidden kinds do not exist, as far as customers are told.
	Hidden bool
	// Transfers kinds reach a bank under their reference, which is then made from org and id. Their money may come back.
	Transfers bool
	// PartnerWait is the wait that a partner's callback answers, if any.
	PartnerWait pb.Wait
	// StaffApprove gives the approval to operators. What they approve is not the starter's work, so the starter may.
	StaffApprove bool
	// TwoSided kinds are started by the org's makers and approvers, or by operators, and cancelled only by the side that
	// started them. Each one's policy says which side approves.
	TwoSided bool
	// HoldsNothing kinds move money only through other processes, so they can be cancelled even after a termination.
	HoldsNothing bool
	// TakesNotes allows VERDICT_NOTE, and TakesAccount an operator's approval that names an account.
	TakesNotes, TakesAccount bool
	// HasTranscript is for a kind whose page shows what a planner said.
	HasTranscript bool
	// HasItems is for a kind that has a Batch, and rows for ListItems.
	HasItems bool
	// Queue is set for a kind that has a list of its own in the console.
	Queue *Queue
}

// KindRules say what a kind accepts. The workflow calls Early, Proposal and Review, so those must answer for
// ever as they do now.
type KindRules interface {
	// Starter is the role that may ask for the process. It is empty for a kind that only Sluice starts.
	Starter(s *pb.Status) Role
	// Normalise checks a request and puts it in the form in which two requests are compared.
	// It looks at nothing else, so a repeated Start gets the same answer for ever.
	Normalise(s *pb.Status, problems *Problems)
	// Admit checks a new request against the world, and fixes its policy.
	Admit(ctx context.Context, s *pb.Status, world World) error
	// AdmitDecision checks a new decision against the world, before it is stored.
	AdmitDecision(ctx context.Context, s *pb.Status, d *pb.Decision, world World) error
	// Early reports whether a decision's wait is still to come, so that the decision is held.
	Early(s *pb.Status, d *pb.Decision) bool
	// Proposal is what one operator has asked for, and a second must agree to.
	Proposal(s *pb.Status) Proposal
	// Parties lists all that is screened. Their number must never change for a process that is under way.
	Parties(s *pb.Status) []Party
	// Review is what an analyst has to look at.
	Review(s *pb.Status) Findings
	// AfterTermination lists what an operator may decide once the workflow has been terminated.
	AfterTermination(s *pb.Status, submitted bool) []pb.Verdict
	// Contradicts says how a partner's word disagrees with the way the process ended, or nothing.
	Contradicts(s *pb.Status, d *pb.Decision) string
	// Returns lists the times that the process's money has come back since it ended.
	Returns(s *pb.Status) []Returned
	// Sought is what a search finds the process by. It is indexed once, so it comes from the request, and has nothing
	// that is for staff alone.
	Sought(s *pb.Status) Sought
}

// KindWords put a kind before people. There are no defaults: another kind's words would mislead.
type KindWords interface {
	// Summary says in a line what the process is about.
	Summary(s *pb.Status) string
	// Account is the id of the org's account that it is about, or empty.
	Account(s *pb.Status) string
	// Facts are its details.
	Facts(s *pb.Status) Facts
	// Money says where its money is right now.
	Money(s *pb.Status) string
	// Stages is how it goes when nothing is wrong.
	Stages(s *pb.Status) []Stage
	// Choices says what approving and rejecting its open wait would do.
	Choices(s *pb.Status) Choices
	// Forms start one, in the console and on the command line.
	Forms() []Form
}

// Proposal is the first of two operators' words.
type Proposal struct {
	By Person
	// Seconded is the verdict that agrees.
	Seconded pb.Verdict
}

// Findings are what screening and verification have found.
type Findings struct {
	Hits []*pb.Hit
	// ListVersion is empty if the process has not been screened.
	ListVersion string
	// Account is the bank account that would be paid, if any.
	Account string
	// Referred is a verification's request for a review.
	Referred bool
}

// Returned is one return of a process's money. At is nil in records from before that was kept.
type Returned struct {
	ID ID
	At *timestamppb.Timestamp
}

// NoRules is embedded by a kind, which then writes only the rules that it has.
type NoRules struct{}

// Starter implements KindRules.
func (NoRules) Starter(*pb.Status) Role { return "" }

// Normalise implements KindRules.
func (NoRules) Normalise(*pb.Status, *Problems) {}

// Admit implements KindRules.
func (NoRules) Admit(context.Context, *pb.Status, World) error { return nil }

// AdmitDecision implements KindRules.
func (NoRules) AdmitDecision(context.Context, *pb.Status, *pb.Decision, World) error { return nil }

// Early implements KindRules.
func (NoRules) Early(*pb.Status, *pb.Decision) bool { return false }

// Proposal implements KindRules.
func (NoRules) Proposal(*pb.Status) Proposal { return Proposal{} }

// Parties implements KindRules.
func (NoRules) Parties(*pb.Status) []Party { return nil }

// Review implements KindRules.
func (NoRules) Review(*pb.Status) Findings { return Findings{} }

// AfterTermination implements KindRules. After RETRY the story begins again.
func (NoRules) AfterTermination(*pb.Status, bool) []pb.Verdict { return []pb.Verdict{Retry} }

// Contradicts implements KindRules.
func (NoRules) Contradicts(*pb.Status, *pb.Decision) string { return "" }

// Returns implements KindRules.
func (NoRules) Returns(*pb.Status) []Returned { return nil }

// Sought implements KindRules.
func (NoRules) Sought(*pb.Status) Sought { return Sought{} }
