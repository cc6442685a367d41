package process

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// eachLeaf sets one field at a time, at any depth, and tells whether it or one above it has the option.
func eachLeaf(m protoreflect.Message, option protoreflect.ExtensionType, marked bool, visit func(protoreflect.FullName, bool)) {
	for i := range m.Descriptor().Fields().Len() {
		field := m.Descriptor().Fields().Get(i)
		within := marked || Marked(field, option)
		switch {
		case field.IsMap() || field.Message() != nil && field.Message().ParentFile().Package() != "sluice.v1":
			continue
		case field.Message() != nil && field.IsList():
			eachLeaf(m.Mutable(field).List().AppendMutable().Message(), option, within, visit)
		case field.Message() != nil:
			eachLeaf(m.Mutable(field).Message(), option, within, visit)
		case field.Kind() != protoreflect.StringKind:
			continue
		case field.IsList():
			m.Mutable(field).List().Append(protoreflect.ValueOfString("the secret"))
			visit(field.FullName(), within)
		default:
			m.Set(field, protoreflect.ValueOfString("the secret"))
			visit(field.FullName(), within)
		}
		m.Clear(field)
	}
}

func TestATextIsClearedIfAndOnlyIfItIsMarked(t *testing.T) {
	t.Parallel()
	for _, option := range []protoreflect.ExtensionType{pb.E_StaffOnly, pb.E_Found} {
		s, cleared := &pb.Status{}, 0
		eachLeaf(s.ProtoReflect(), option, false, func(name protoreflect.FullName, marked bool) {
			shown := proto.CloneOf(s)
			clearMarked(shown.ProtoReflect(), option)
			assert.Equal(t, marked, !strings.Contains(shown.String(), "the secret"), name)
			if marked {
				cleared++
			}
		})
		assert.Greater(t, cleared, 10)
	}
}
