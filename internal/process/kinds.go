package process

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/money"
)

// kind is what the server and Judge must know of one kind of process.
type kind struct {
	// field is the kind's field in the oneofs of StartRequest and Status, and its workflow's name.
	field protoreflect.Name
	// hidden kinds do not exist, as far as customers are told.
	hidden bool
	// taskQueue is set for a kind that does not share the payments'.
	taskQueue string
	// starter is the role that starts the process. It is nil for a kind that only a callback starts,
	// which then needs no normalise or admit either.
	starter func(*pb.StartRequest) Role
	// normalise checks the request and puts it in the form in which two requests are compared.
	// It looks at nothing else, so a repeated Start gets the same answer for ever.
	normalise func(*pb.Status, *Problems)
	// admit checks a new request against the world, and fixes its policy.
	admit func(context.Context, *pb.Status, Desk) error
	// early reports whether a decision's wait is still to come, so that the decision is held. Nil is never.
	early func(*pb.Status, *pb.Decision) bool
	// afterTermination lists what an operator may decide once the workflow has been terminated.
	// Nil is RETRY, after which the story begins again.
	afterTermination func(s *pb.Status, submitted bool) []pb.Verdict
	// contradicts says how a partner's word disagrees with the way the process ended, or nothing.
	contradicts func(*pb.Status, *pb.Decision) string
}

var kinds = map[pb.Kind]kind{
	pb.Kind_KIND_PAYMENT:        payment,
	pb.Kind_KIND_ONBOARDING:     onboarding,
	pb.Kind_KIND_CASE:           staffCase,
	pb.Kind_KIND_RECONCILIATION: reconciliation,
	pb.Kind_KIND_WATCHER:        watcher,
	pb.Kind_KIND_PAY_IN:         {field: "pay_in"},
	pb.Kind_KIND_RETURN:         {field: "return"},
}

// WorkflowName is the name under which a kind's workflow is registered.
func WorkflowName(k pb.Kind) string { return string(kinds[k].field) }

// TaskQueueOf is where a kind's work waits for a worker.
func TaskQueueOf(k pb.Kind) string { return cmp.Or(kinds[k].taskQueue, TaskQueue) }

// Kinds lists every kind.
func Kinds() []pb.Kind { return slices.Sorted(maps.Keys(kinds)) }

// Rules is the policy in force.
type Rules struct {
	// ApprovalFrom is the amount from which a currency needs approval. An absent currency always does.
	ApprovalFrom map[money.Currency]money.Amount
	// TwoApproversFrom is the amount from which it needs two people. An absent currency never does.
	TwoApproversFrom map[money.Currency]money.Amount
	Rails            map[money.Currency]Partner
	// Verifier is the identity partner.
	Verifier Partner
	Watcher  WatcherLimits
	Deadlines
}

// Deadlines are how long each wait lasts.
type Deadlines struct {
	Approval, Compliance, Settlement, Verification, Information, Case time.Duration
}

// Desk is what a kind may consult to admit a request.
type Desk struct {
	Rules
	// AccountCurrency is empty if there is no such account.
	AccountCurrency  func(context.Context, AccountKey) (money.Currency, error)
	HasFile          func(ctx context.Context, hash string) (bool, error)
	CheckReadOptions func(*pb.ReadOptions) error
}

// existingAccount returns the currency of an account that a request names in field.
func (d Desk) existingAccount(ctx context.Context, field string, key AccountKey) (money.Currency, error) {
	currency, err := d.AccountCurrency(ctx, key)
	if err == nil && currency == "" {
		err = Invalid(field, "org %s has no account %q", key.Org, key.ID)
	}
	return currency, err
}

// Starter is the role that may make a request, or empty.
func Starter(req *pb.StartRequest) Role {
	if starter := kinds[KindOf(req)].starter; starter != nil {
		return starter(req)
	}
	return ""
}

func byMakers(*pb.StartRequest) Role { return Maker }

// KindOf returns the kind that a request asks for.
func KindOf(req *pb.StartRequest) pb.Kind {
	asked := chosen(req.ProtoReflect())
	for k, row := range kinds {
		if asked != nil && row.field == asked.Name() {
			return k
		}
	}
	return pb.Kind_KIND_UNSPECIFIED
}

func chosen(m protoreflect.Message) protoreflect.FieldDescriptor {
	return m.WhichOneof(m.Descriptor().Oneofs().ByName("process"))
}

// FromRequest checks a request of a known kind, and returns the first status of its process.
func FromRequest(req *pb.StartRequest, by Caller) (*pb.Status, error) {
	s := &pb.Status{Org: req.GetOrg(), Id: req.GetId(), Kind: KindOf(req), StartedBy: by.Subject, StartedThrough: by.Through}
	field := chosen(req.ProtoReflect())
	request := proto.Clone(req.ProtoReflect().Get(field).Message().Interface()).ProtoReflect()
	s.ProtoReflect().Set(s.ProtoReflect().Descriptor().Fields().ByName(field.Name()), protoreflect.ValueOfMessage(request))

	var problems Problems
	problems.Check("id", CheckName(req.GetId()))
	for _, name := range clearMarked(request, pb.E_Found) {
		problems.Add(field.JSONName()+"."+name, "is output only")
	}
	kinds[s.GetKind()].normalise(s, &problems)
	return begin(s), problems.Err()
}

// Origin identifies the outside event that started a process, whatever org it named. It is empty for
// a process that a caller started.
func Origin(s *pb.Status) string {
	if strings.Contains(s.GetId(), "~") {
		return s.GetId()
	}
	return ""
}

func begin(s *pb.Status) *pb.Status {
	s.Reference = string(NewReference())
	if s.GetKind() == pb.Kind_KIND_PAYMENT {
		s.Reference = string(PaymentReference(KeyOf(s)))
	}
	s.State = pb.State_STATE_RUNNING
	s.Version = 1
	s.StartedAt = timestamppb.Now()
	return s
}

// Admit checks a new process against the world, and fixes its policy.
func Admit(ctx context.Context, s *pb.Status, desk Desk) error {
	if admit := kinds[s.GetKind()].admit; admit != nil {
		return admit(ctx, s, desk)
	}
	return nil
}

// SameRequest reports whether two processes were asked for with the same content.
func SameRequest(a, b *pb.Status) bool { return proto.Equal(request(a), request(b)) }

func request(s *pb.Status) proto.Message {
	asked := proto.Clone(content(s))
	clearMarked(asked.ProtoReflect(), pb.E_Found)
	return asked
}

// content is the message of the status's kind.
func content(s *pb.Status) proto.Message {
	m := s.ProtoReflect()
	return m.Get(chosen(m)).Message().Interface()
}
