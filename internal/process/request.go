package process

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/known/anypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// chosen is the field of the oneof "process" that a request or a status has, or nil.
func chosen(m protoreflect.Message) protoreflect.FieldDescriptor {
	return m.WhichOneof(m.Descriptor().Oneofs().ByName("process"))
}

// Content is the message of a request's or a status's kind. That of a custom kind is a copy, to be put back by
// SetContent. It fails for a message that this program does not have.
func Content(in proto.Message) (proto.Message, error) {
	m := in.ProtoReflect()
	if chosen(m) == nil {
		return nil, protoregistry.NotFound
	}
	content := m.Get(chosen(m)).Message().Interface()
	if custom, ok := content.(*anypb.Any); ok {
		return custom.UnmarshalNew()
	}
	return content, nil
}

// SetContent puts a kind's message into a request or a status.
func SetContent(in, content proto.Message) error {
	m := in.ProtoReflect()
	fields := m.Descriptor().Oneofs().ByName("process").Fields()
	for i := range fields.Len() {
		if fields.Get(i).Message().FullName() == proto.MessageName(content) {
			m.Set(fields.Get(i), protoreflect.ValueOfMessage(content.ProtoReflect()))
			return nil
		}
	}
	custom := &anypb.Any{}
	if err := anypb.MarshalFrom(custom, content, proto.MarshalOptions{Deterministic: true}); err != nil {
		return err
	}
	return SetContent(in, custom)
}

// Asked returns the status that a request asks for, with nothing checked but its kind.
func Asked(req *pb.StartRequest, by Caller) (*pb.Status, error) {
	if chosen(req.ProtoReflect()) == nil {
		return nil, Invalid("payment", "is required, or else another kind such as onboarding: the request names no kind of process")
	}
	content, err := Content(req)
	if err != nil && !errors.Is(err, protoregistry.NotFound) && req.GetCustom().MessageName() != "" {
		return nil, Invalid("custom", "is not a %s", req.GetCustom().MessageName())
	}
	i := slices.IndexFunc(kinds, func(r registered) bool {
		return r.message == proto.MessageName(content) && (r.traits.Enum == pb.Kind_KIND_CUSTOM) == (req.GetCustom() != nil)
	})
	if i < 0 {
		return nil, UnknownKind(req.GetCustom().GetTypeUrl())
	}
	if err := checkKnown(req.GetCustom()); err != nil {
		return nil, err
	}
	s := &pb.Status{Org: req.GetOrg(), Id: req.GetId(), Kind: kinds[i].traits.Enum, StartedBy: by.Subject, StartedThrough: by.Through, Metadata: req.GetMetadata()}
	s.StartedByStaff = kinds[i].traits.TwoSided && by.IsStaff()
	return s, SetContent(s, proto.Clone(content))
}

// checkKnown refuses a field that this program's message lacks. A later one could take it for state.
func checkKnown(custom *anypb.Any) error {
	if custom == nil {
		return nil
	}
	return protorange.Range(custom.ProtoReflect(), func(at protopath.Values) error {
		if at.Index(-1).Step.Kind() == protopath.UnknownAccessStep {
			return Invalid("custom", "has a field that this program's %s lacks", custom.MessageName())
		}
		return nil
	})
}

// UnknownKind is the error for a request whose custom message is of no kind.
func UnknownKind(typeURL string) error {
	return Invalid("custom.@type", "%.200q is not a kind of process that this program has", typeURL)
}

// Check checks what was asked for, and makes it the first status of its process.
func Check(s *pb.Status) error {
	var problems Problems
	if s.GetParent() == "" {
		problems.Check("id", CheckName(s.GetId()))
	}
	for _, name := range clearMarked(s.ProtoReflect(), pb.E_Found) {
		problems.Add(chosen(s.ProtoReflect()).JSONName()+"."+name, "is output only")
	}
	problems.Metadata("metadata", s.GetMetadata())
	KindOf(s).Normalise(s, &problems)
	Begin(s)
	return problems.Err()
}

// Begin makes a status the first of its process, and returns it.
func Begin(s *pb.Status) *pb.Status {
	s.Reference = string(NewReference())
	if TraitsOf(s).Transfers {
		s.Reference = string(PaymentReference(KeyOf(s)))
	}
	s.State, s.Version, s.StartedAt = pb.State_STATE_RUNNING, 1, timestamppb.Now()
	return s
}

// Origin identifies the outside event that started a process, whatever org it named. It is empty for
// a process that a caller or another process started.
func Origin(s *pb.Status) string {
	if strings.Contains(s.GetId(), "~") && s.GetParent() == "" {
		return s.GetId()
	}
	return ""
}

// SameRequest reports whether two processes were asked for with the same content and metadata.
func SameRequest(first, again *pb.Status) bool {
	a, b := request(first).ProtoReflect(), request(again).ProtoReflect()
	a.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		if proto.HasExtension(field.Options(), pb.E_Defaulted) && a.Descriptor() == b.Descriptor() && !b.Has(field) {
			a.Clear(field)
		}
		return true
	})
	return proto.Equal(a.Interface(), b.Interface()) && maps.Equal(first.GetMetadata(), again.GetMetadata())
}

func request(s *pb.Status) proto.Message {
	content, err := Content(s)
	if err != nil {
		return s.GetCustom()
	}
	asked := proto.Clone(content)
	clearMarked(asked.ProtoReflect(), pb.E_Found)
	return asked
}
