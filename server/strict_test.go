package server

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func fieldsOf(problems process.Problems) (fields []string) {
	for _, p := range problems {
		fields = append(fields, p.Field)
	}
	return fields
}

func TestAJSONCallIsRefusedForWhatTheGatewayWouldPassOver(t *testing.T) {
	t.Parallel()
	routes, err := newStrictRoutes()
	require.NoError(t, err)
	const list, start = "GET /v1/orgs/{org=*}/workflows", "POST /v1/orgs/{org=*}/workflows"
	for name, c := range map[string]struct {
		route, query, body string
		want               []string
	}{
		"a filter":                  {list, "state=STATE_FAILED&page_size=5", "", nil},
		"a misspelt filter":         {list, "stat=STATE_FAILED", "", []string{"stat"}},
		"a filter given twice":      {list, "pageSize=1&pageSize=2", "", []string{"pageSize"}},
		"a filter in both names":    {list, "pageSize=1&page_size=2", "", []string{"page_size"}},
		"a value of the wrong sort": {list, "state=failed&pageSize=many", "", []string{"pageSize", "state"}},
		"the path's field":          {list, "org=other", "", []string{"org"}},
		"a start":                   {start, "", `{"id": "p", "org": "demo", "payment": {}}`, nil},
		"a query on a post":         {start, "id=p", `{}`, []string{"id"}},
		"another org in the body":   {start, "", `{"org": "other"}`, []string{"org"}},
		"a name with a colon":       {start, "", `{"payment": {"a: b": 1}}`, []string{"payment.a: b"}},
		"no JSON":                   {start, "", `{`, []string{"body"}},
	} {
		assert.Equal(t, c.want, fieldsOf(checkCall(routes[c.route], map[string]string{"org": "demo"}, c.query, []byte(c.body))), name)
	}
	for pattern, route := range routes {
		assert.Equal(t, []string{"bogus"}, fieldsOf(checkCall(route, nil, "bogus=1", []byte("{}"))), pattern)
	}
}

func TestAGRPCCallIsHeldToTheRulesOfJSON(t *testing.T) {
	t.Parallel()
	newer := &pb.Payment{}
	newer.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 999, protowire.VarintType), 1))
	for want, req := range map[string]proto.Message{
		"":             &pb.DecideRequest{Id: "p", Comment: "two\nlines"},
		"payment.#999": &pb.StartRequest{Process: &pb.StartRequest_Payment{Payment: newer}},
		"verdict":      &pb.DecideRequest{Verdict: 99},
		"id":           &pb.DecideRequest{Id: "p\n"},
		"clears[1]":    &pb.DecideRequest{Clears: []string{"1", "\x00"}},
	} {
		_, err := checkForm(t.Context(), req, nil, func(context.Context, any) (any, error) { return nil, nil })
		problems, _ := errors.AsType[process.Problems](err)
		assert.Equal(t, want, strings.Join(fieldsOf(problems), " "))
	}
}
