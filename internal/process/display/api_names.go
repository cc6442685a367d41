package display

import (
	"strings"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

// names are all that the API has, as JSON spells them.
type names struct {
	fields map[string]bool
	// values has the words for each value of an enum.
	values map[string]string
}

var apiNames = sync.OnceValue(func() names {
	all := names{map[string]bool{}, map[string]string{"SEPA_INSTANT": "SEPA instant"}}
	protoregistry.GlobalFiles.RangeFilesByPackage((&pb.Status{}).ProtoReflect().Descriptor().ParentFile().Package(), func(file protoreflect.FileDescriptor) bool {
		for i := range file.Messages().Len() {
			fields := file.Messages().Get(i).Fields()
			for j := range fields.Len() {
				all.fields[fields.Get(j).JSONName()] = true
			}
		}
		for i := range file.Enums().Len() {
			values := file.Enums().Get(i).Values()
			prefix := strings.TrimSuffix(string(values.Get(0).Name()), "UNSPECIFIED")
			for j := range values.Len() {
				name := string(values.Get(j).Name())
				all.values[name] = "“" + strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, prefix), "_", " ")) + "”"
			}
		}
		return true
	})
	return all
})
