package proto

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "github.com/sluice-gateway/sluice/gen/sluice/v1" // the RPCs that the routes name
)

// Route is one of http.yaml. It has a Get or a Post, and a Post has the request as its body.
type Route struct {
	Selector  protoreflect.FullName
	Get, Post string
	Body      string
	RPC       protoreflect.MethodDescriptor `yaml:"-"`
}

// Routes lists the JSON routes.
func Routes() ([]Route, error) {
	content, err := Files.ReadFile("http.yaml")
	if err != nil {
		return nil, err
	}
	var service struct{ HTTP struct{ Rules []Route } }
	if err := yaml.Unmarshal(content, &service); err != nil {
		return nil, err
	}
	for i, r := range service.HTTP.Rules {
		found, _ := protoregistry.GlobalFiles.FindDescriptorByName(r.Selector)
		rpc, ok := found.(protoreflect.MethodDescriptor)
		if !ok || (r.Get == "") == (r.Post == "") || (r.Body == "*") != (r.Post != "") {
			return nil, fmt.Errorf(`%s must be an RPC, with either a get, or a post and the body "*"`, r.Selector)
		}
		service.HTTP.Rules[i].RPC = rpc
	}
	return service.HTTP.Rules, nil
}

// Pattern is the route's method and path, as in "GET /v1/orgs/{org}/waits".
func (r Route) Pattern() string {
	if r.Get != "" {
		return "GET " + r.Get
	}
	return "POST " + r.Post
}

// Has reports whether the route's path gives a field.
func (r Route) Has(field protoreflect.FieldDescriptor) bool {
	return strings.Contains(r.Get+r.Post, "{"+string(field.Name())+"}")
}
