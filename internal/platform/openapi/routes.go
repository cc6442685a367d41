package openapi

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// rule is a route of http.yaml: a selector, a path under the name of its method, and perhaps a body.
type rule map[string]string

func (d *document) addRoute(r rule) error {
	found, _ := d.protos.FindDescriptorByName(protoreflect.FullName(r["selector"]))
	rpc, ok := found.(protoreflect.MethodDescriptor)
	if !ok {
		return errors.New("there is no such RPC")
	}
	if body := r["body"]; body != "" && body != "*" {
		return errors.New(`a body must be "*"`)
	}
	for _, method := range slices.Sorted(maps.Keys(r)) {
		switch path := r[method]; method {
		case "selector", "body":
		case "get", "post", "put", "patch", "delete":
			if d.Paths[path] == nil {
				d.Paths[path] = map[string]object{}
			}
			d.Paths[path][method] = d.operation(rpc, path, r["body"] != "")
		default:
			return fmt.Errorf("%s is not supported", method)
		}
	}
	return nil
}

func (d *document) operation(rpc protoreflect.MethodDescriptor, path string, hasBody bool) object {
	parameters := []object{}
	var rest []protoreflect.FieldDescriptor
	for _, field := range fieldsOf(rpc.Input(), request) {
		switch {
		case strings.Contains(path, "{"+string(field.Name())+"}"):
			parameters = append(parameters, d.parameter(field, string(field.Name()), "path", true))
		case hasBody:
			rest = append(rest, field)
		default:
			parameters = append(parameters, d.parameter(field, field.JSONName(), "query", d.isRequired(field, request)))
		}
	}
	service := nameOf(rpc.Parent())
	operation := object{
		"operationId": service + "_" + string(rpc.Name()), "tags": []string{service}, "description": commentOn(rpc), "parameters": parameters,
		"responses": object{"200": object{"description": "It worked.", "content": asJSON(d.message(rpc.Output(), answer))}},
	}
	if hasBody {
		body := d.component(nameOf(rpc.Input()), func() *schema { return d.objectOf(rpc.Input(), rest, request) })
		operation["requestBody"] = object{"required": true, "content": asJSON(body)}
	}
	return operation
}

func (d *document) parameter(field protoreflect.FieldDescriptor, name, in string, required bool) object {
	p := object{"name": name, "in": in, "required": required, "schema": d.field(field, request)}
	if comment := commentOn(field); comment != "" {
		p["description"] = comment
	}
	if field.IsMap() {
		// That is, name[key]=value.
		p["style"], p["explode"] = "deepObject", true
	}
	return p
}

func asJSON(s *schema) object { return object{"application/json": object{"schema": s}} }
