package console

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestEveryFieldOfARequestHasAControl(t *testing.T) {
	t.Parallel()
	// These come from the account, or from the file that is chosen.
	implied := []string{"payment.amount.currency", "batch.expectedTotal.currency", "batch.name", "reconciliation.name"}
	for _, name := range []string{"payment", "batch", "onboarding", "reconciliation", "limits"} {
		s, _ := starterNamed(name)
		var walk func(path string, message protoreflect.MessageDescriptor)
		walk = func(path string, message protoreflect.MessageDescriptor) {
			for i := range message.Fields().Len() {
				field := message.Fields().Get(i)
				at := path + "." + field.JSONName()
				switch {
				case process.Marked(field, pb.E_Found), slices.Contains(implied, at):
				case slices.ContainsFunc(s.Fields, func(f process.Field) bool { return f.Path == at && f.Label != "" }):
				case field.Message() != nil:
					walk(at, field.Message())
				default:
					assert.Fail(t, at+" has no control")
				}
			}
		}
		walk(name, s.kind.Traits().Message.ProtoReflect().Descriptor())
	}
}
