package protoform

import (
	"errors"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// Types finds the types of messages for writing JSON. One of a kind that this program lacks is written
// with its "@type" alone, so that it does not fail the list that it is in.
var Types = lenient{protoregistry.GlobalTypes}

type lenient struct{ *protoregistry.Types }

func (l lenient) FindMessageByURL(url string) (protoreflect.MessageType, error) {
	found, err := l.Types.FindMessageByURL(url)
	if errors.Is(err, protoregistry.NotFound) {
		return (&pb.Unknown{}).ProtoReflect().Type(), nil
	}
	return found, err
}
