package custom

import (
	"fmt"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Forms implements process.Kind.
func (k Kind[M]) Forms() []process.Form {
	word := k.Traits().Word
	form := process.Form{
		Name: k.Spec.Name, Title: "New " + word, Submit: "Start " + word, About: k.Spec.About, Prefix: fmt.Sprintf("%.20s", k.Spec.Name), Role: process.Maker,
		Short: strings.TrimSuffix(k.Spec.About, "."), Example: "  sluice start " + k.Spec.Name + " ID [flags]", Preview: k.preview,
	}
	for _, l := range leaves(Message[M](nil).ProtoReflect().Descriptor(), nil) {
		if !l.isOutput() {
			form.Fields = append(form.Fields, l.fields(k.Spec.Pays != nil)...)
		}
	}
	return []process.Form{form}
}

// preview cannot tell what follows, since only the workflow knows.
func (k Kind[M]) preview(s *pb.Status, _ *pb.LimitsInForce) process.Preview {
	return process.Preview{
		Summary: k.Summary(s), Facts: k.Facts(s),
		Follows: "It starts at once, and may pay with no further word from you. Each payment is held to your limits, which say whether it needs approval.",
	}
}
