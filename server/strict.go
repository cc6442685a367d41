package server

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
	api "github.com/sluice-gateway/sluice/proto"
)

// strictRoutes reads each JSON call before the gateway does, whose errors name no field, and which passes over
// what it does not know. A misspelt filter must not list everything.
type strictRoutes map[string]api.Route

func newStrictRoutes() (strictRoutes, error) {
	routes, err := api.Routes()
	byPattern := strictRoutes{}
	for _, route := range routes {
		// This is how the gateway spells a path's variables.
		byPattern[strings.ReplaceAll(route.Pattern(), "}", "=*}")] = route
	}
	return byPattern, err
}

func (routes strictRoutes) guard(next runtime.HandlerFunc) runtime.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request, path map[string]string) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		body, err := readBody(w, r, maxRequestBytes)
		if err != nil {
			writeError(w, err)
			return
		}
		pattern, _ := runtime.HTTPPattern(r.Context())
		if problems := checkCall(routes[r.Method+" "+pattern.String()], path, r.URL.RawQuery, body); len(problems) > 0 {
			writeError(w, invalid(problems))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next(w, r, path)
		_, _ = io.WriteString(w, "\n")
	}
}

func checkCall(route api.Route, path map[string]string, query string, body []byte) (problems process.Problems) {
	requestType, err := protoregistry.GlobalTypes.FindMessageByName(route.RPC.Input().FullName())
	if !problems.Check("body", err) {
		return problems
	}
	request := requestType.New()
	values, err := url.ParseQuery(query)
	if problems.Check("query", err) {
		checkQuery(route, request, values, &problems)
	}
	if route.Post != "" {
		problems.Merge("body", protoform.Unmarshal(body, request.Interface()))
	}
	for _, name := range slices.Sorted(maps.Keys(path)) {
		switch inBody := request.Get(request.Descriptor().Fields().ByTextName(name)).String(); {
		case !utf8.ValidString(path[name]):
			problems.Add(name, "is not UTF-8")
		case inBody != "" && inBody != path[name]:
			problems.Add(name, "is %.64q in the path, and %.64q in the body", path[name], inBody)
		}
	}
	return problems
}

func checkQuery(route api.Route, request protoreflect.Message, values url.Values, problems *process.Problems) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// A map's entry is name[key]=value.
		bare, key, keyed := strings.Cut(name, "[")
		switch field := protoform.Field(request.Descriptor(), bare); {
		case field == nil || route.Has(field) || route.Post != "" || keyed && !field.IsMap() || !utf8.ValidString(name):
			problems.Add(strings.ToValidUTF8(name, "?"), "is not a query parameter of this route")
		case field.IsMap() && (!strings.HasSuffix(key, "]") || strings.Contains(key, "[")):
			problems.Add(name, "must be written %s[KEY]=VALUE", bare)
		case len(values[name]) > 1 || bare != field.JSONName() && values.Has(field.JSONName()):
			problems.Add(name, "is given more than once")
		case !utf8.ValidString(values.Get(name)) ||
			runtime.PopulateQueryParameters(request.Interface(), url.Values{name: values[name]}, utilities.NewDoubleArray(nil)) != nil:
			problems.Add(name, "%s", protoform.Expected(field))
		}
	}
}
