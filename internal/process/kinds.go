package process

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// kinds is filled before the program does anything else: by internal/kinds, and then by sluice.Main.
var kinds []registered

type registered struct {
	Kind
	traits  Traits
	message protoreflect.FullName
}

// Register adds kinds. It panics on one that is there already.
func Register(more ...Kind) {
	for _, k := range more {
		r := registered{k, k.Traits(), proto.MessageName(k.Traits().Message)}
		if slices.ContainsFunc(kinds, func(known registered) bool { return known.message == r.message }) {
			panic("two kinds have the message " + r.message)
		}
		kinds = append(kinds, r)
	}
}

// Kinds lists every kind.
func Kinds() (all []Kind) {
	for _, r := range kinds {
		all = append(all, r.Kind)
	}
	return all
}

// KindEnums lists the values of Kind that processes have.
func KindEnums() []pb.Kind { return values[pb.Kind](pb.Kind_name) }

func find(s *pb.Status) registered {
	for _, r := range kinds {
		if r.traits.Enum == s.GetKind() && (s.GetKind() != pb.Kind_KIND_CUSTOM || r.message == s.GetCustom().MessageName()) {
			return r
		}
	}
	if len(kinds) == 0 {
		panic("no kind is registered: import internal/kinds")
	}
	stranger := unknown{message: s.GetCustom().MessageName()}
	return registered{Kind: stranger, traits: stranger.Traits()}
}

// KindOf returns the kind of a process. For one that this program lacks, it has no rules and says so.
func KindOf(s *pb.Status) Kind { return find(s).Kind }

// TraitsOf returns the traits of a process's kind.
func TraitsOf(s *pb.Status) Traits { return find(s).traits }

// TaskQueueOf is where a process's work waits for a worker.
func TaskQueueOf(s *pb.Status) string { return cmp.Or(TraitsOf(s).TaskQueue, TaskQueue) }

// CustomTraits are those of a kind from outside. Its workflow is named for its message, which no kind of Sluice's can take.
func CustomTraits(message protoreflect.FullName, word string) Traits {
	return Traits{Enum: pb.Kind_KIND_CUSTOM, Word: word, Workflow: CustomWorkflows + string(message), HoldsNothing: true}
}

// unknown is a kind that another build of Sluice has stored.
type unknown struct {
	NoRules
	message protoreflect.FullName
}

func (u unknown) Traits() Traits { return CustomTraits(u.message, "process") }
func (u unknown) Summary(*pb.Status) string {
	return "Of a kind that this program lacks: " + cmp.Or(string(u.message), "unnamed")
}
func (unknown) Account(*pb.Status) string { return "" }
func (unknown) Facts(*pb.Status) Facts    { return nil }
func (unknown) Money(*pb.Status) string   { return "Not known to this program" }
func (unknown) Stages(*pb.Status) []Stage { return nil }
func (unknown) Forms() []Form             { return nil }

func (unknown) Choices(*pb.Status) Choices {
	const effect = "This program does not know the kind of process, and cannot say what follows."
	return Choices{Approve: Meaning{"Approve", effect}, Reject: Meaning{"Reject", effect}}
}
