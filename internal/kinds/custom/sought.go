package custom

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Sought implements process.Kind, with the texts of the request and its first amount.
func (k Kind[M]) Sought(s *pb.Status) process.Sought {
	sought, message := process.Sought{Accounts: []string{k.Account(s)}}, Message[M](s).ProtoReflect()
	for _, l := range leaves(message.Descriptor(), nil) {
		switch {
		case l.isOutput() || slices.ContainsFunc(l, func(f protoreflect.FieldDescriptor) bool { return process.Marked(f, pb.E_StaffOnly) }):
		case l.last().Kind() == protoreflect.StringKind:
			sought.Texts = append(sought.Texts, l.text(message))
		case l.isMoney() && sought.Amount.GetValue() == "":
			sought.Amount, _ = l.holder(message).Get(l.last()).Message().Interface().(*pb.Money)
		}
	}
	return sought
}
