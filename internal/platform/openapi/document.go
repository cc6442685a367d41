// Package openapi describes the JSON API in OpenAPI 3. It reads the files of proto/ that are built into
// the program, so the document cannot fall behind them.
package openapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/linker"
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/proto"
)

// Document returns the JSON. It is made at the first call.
var Document = sync.OnceValues(func() ([]byte, error) { return build(proto.Files) })

type object = map[string]any

// document begins as openapi.yaml.
type document struct {
	OpenAPI  string `json:"openapi"`
	Info     object `json:"info"`
	Servers  []any  `json:"servers"`
	Security []any  `json:"security"`
	// Paths has the operations by path and method.
	Paths      map[string]map[string]object `json:"paths"`
	Components map[string]object            `json:"components"`
	Required   map[string][]string          `json:"-"          yaml:"x-required"`

	protos linker.Resolver
}

func build(files fs.FS) ([]byte, error) {
	var d document
	var routes struct{ HTTP struct{ Rules []rule } }
	for name, into := range map[string]any{"openapi.yaml": &d, "http.yaml": &routes} {
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		if err := yaml.Unmarshal(content, into); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if err := d.compile(files); err != nil {
		return nil, err
	}
	if err := d.checkRequired(); err != nil {
		return nil, fmt.Errorf("openapi.yaml: x-required: %w", err)
	}
	for _, r := range routes.HTTP.Rules {
		if err := d.addRoute(r); err != nil {
			return nil, fmt.Errorf("http.yaml: %s: %w", r["selector"], err)
		}
	}
	// The field "custom" holds any of these, beside its "@type".
	for _, kind := range process.Kinds() {
		if traits := kind.Traits(); traits.Enum == pb.Kind_KIND_CUSTOM {
			d.message(traits.Message.ProtoReflect().Descriptor(), request)
			d.message(traits.Message.ProtoReflect().Descriptor(), answer)
		}
	}
	for _, operations := range d.Paths {
		for _, operation := range operations {
			if responses, ok := operation["responses"].(object); ok {
				responses["default"] = object{"$ref": "#/components/responses/Error"}
			}
		}
	}
	return json.MarshalIndent(d, "", "  ")
}

// compile reads the protos again, since the generated code has lost their comments.
func (d *document) compile(files fs.FS) error {
	names, err := fs.Glob(files, "sluice/v1/*.proto")
	if err != nil {
		return err
	}
	compiler := protocompile.Compiler{
		SourceInfoMode: protocompile.SourceInfoStandard,
		Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
			Accessor: func(name string) (io.ReadCloser, error) { return files.Open(name) },
		}),
	}
	compiled, err := compiler.Compile(context.Background(), names...)
	d.protos = compiled.AsResolver()
	return err
}

const protoPackage = "sluice.v1."

func (d *document) checkRequired() error {
	for name, fields := range d.Required {
		message, err := d.protos.FindMessageByName(protoreflect.FullName(protoPackage + name))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		for _, field := range fields {
			if message.Descriptor().Fields().ByJSONName(field) == nil {
				return fmt.Errorf("%s has no field %s", name, field)
			}
		}
	}
	return nil
}

func nameOf(d protoreflect.Descriptor) string {
	return strings.TrimPrefix(string(d.FullName()), protoPackage)
}

func commentOn(d protoreflect.Descriptor) string {
	return strings.Join(strings.Fields(d.ParentFile().SourceLocations().ByDescriptor(d).LeadingComments), " ")
}
