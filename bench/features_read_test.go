package bench

import (
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

const ofRecords = "/demo/accounts/" + recordsAccount

// The rows that a reading must give at least. One payment in 500 is cancelled, and so on no statement.
func everyRow(n int) int { return n }
func booked(n int) int   { return n - (n+499)/500 }
func aPage(n int) int    { return min(n, 500) }
func aRow(int) int       { return 1 }

var readings = []feature{
	reading{"WorkflowService.List", "/demo/workflows?text=INV/0000007", "list --text INV/0000007", aRow}.as("search, a rare word"),
	reading{"WorkflowService.List", "/demo/workflows?text=invoice", "list --text invoice --limit 500", aPage}.as("search, a page of 500"),
	reading{"WorkflowService.List", "/demo/workflows?oldestFirst=true&pageSize=1", "", aRow}.as("the oldest process"),
	reading{"WorkflowService.List", "/demo/workflows?kind=KIND_PAYMENT&withItems=true", "", everyRow}.as("all payments, in pages"),
	reading{"", "/demo/payments.csv", "export payments", everyRow}.as("payments.csv"),
	reading{"", "/demo/trail.csv?withItems=true", "export trail --with-items", everyRow}.as("trail.csv"),
	reading{"AccountService.ListEntries", ofRecords + "/entries", "entries " + recordsAccount, func(n int) int { return 2 * n }}.as("entries"),
	reading{"AccountService.GetStatement", ofRecords + "/statement", "", booked}.as("statement, in pages"),
	reading{"", ofRecords + "/statement.csv", "account-statement " + recordsAccount, booked}.as("statement.csv"),
	reading{"", ofRecords + "/statement.xml", "account-statement --xml " + recordsAccount, booked}.as("statement.xml"),
	reading{"AuditService.ListAuditRecords", "/demo/audit", "audit --limit 500", aPage}.as("audit, a page of 500"),
	reading{"LimitService.ListLimits", "/demo/limits", "limits", aRow}.as("limits in force"),
	reading{"AccountService.ListOrgs", "", "", aRow}.as("orgs"),
}

var itemReadings = []feature{
	reading{"BatchService.ListItems", "/demo/workflows/BATCH/items", "items BATCH", everyRow}.as("items"),
	reading{"", "/demo/workflows/BATCH/items.csv", "items BATCH --csv", everyRow}.as("items.csv"),
}

// reading has a path below /v1/orgs, which also gives the RPC's request. With no RPC, the path is a file's.
type reading struct {
	rpc     protoreflect.FullName
	path    string
	command string
	rows    func(n int) int
}

func (r reading) as(name string) feature {
	return feature{name, func(s *site, over face) func() {
		path, want := "/v1/orgs"+strings.Replace(r.path, "BATCH", s.batch, 1), r.rows(s.n)
		var read func() int
		switch {
		case over == viaCommand && r.command != "":
			read = func() int {
				return strings.Count(s.sluice(strings.Fields(strings.Replace(r.command, "BATCH", s.batch, 1)+" --token "+s.Maker.Token)...), "\n")
			}
		case over == viaJSON && r.rpc == "":
			read = func() int { return strings.Count(string(s.PlainCall(s.Maker, http.MethodGet, path, nil)), "\n") }
		case over != viaCommand && r.rpc != "":
			read = func() int { return s.pages(over, r.rpc, path, want) }
		default:
			return nil
		}
		return func() { require.GreaterOrEqual(s.T, read(), want, name) }
	}}
}

// pages reads and decodes the largest pages until they have had the rows that are wanted, and counts those.
func (s *site) pages(over face, rpc protoreflect.FullName, path string, want int) (rows int) {
	found, err := protoregistry.GlobalFiles.FindDescriptorByName("sluice.v1." + rpc)
	require.NoError(s.T, err)
	method := found.(protoreflect.MethodDescriptor)
	address, err := url.Parse(path)
	require.NoError(s.T, err)
	query := address.Query()
	if method.Input().Fields().ByName("page_size") != nil && !query.Has("pageSize") {
		query.Set("pageSize", "500")
	}
	for more := true; more && rows < want; more = query.Get("pageToken") != "" {
		page := s.message(method.Output())
		if over == viaJSON {
			require.NoError(s.T, protojson.Unmarshal(s.PlainCall(s.Maker, http.MethodGet, address.Path+"?"+query.Encode(), nil), page))
		} else {
			name := "/" + string(method.Parent().FullName()) + "/" + string(method.Name())
			require.NoError(s.T, s.Conn.Invoke(s.Maker.Ctx(), name, s.request(method, address.Path, query), page))
		}
		query.Del("pageToken")
		for field, value := range page.ProtoReflect().Range {
			if field.IsList() {
				rows += value.List().Len()
			} else if field.Name() == "next_page_token" {
				query.Set("pageToken", value.String())
			}
		}
	}
	return rows
}

// request is what the gateway makes of /v1/orgs/ORG/SORT/ID/PART and a query.
func (s *site) request(method protoreflect.MethodDescriptor, path string, query url.Values) proto.Message {
	req, values := s.message(method.Input()), maps.Clone(query)
	for name, place := range map[string]int{"org": 3, "id": 5} {
		if parts := strings.Split(path, "/"); place < len(parts) {
			values.Set(name, parts[place])
		}
	}
	require.NoError(s.T, runtime.PopulateQueryParameters(req, values, utilities.NewDoubleArray(nil)))
	return req
}

func (s *site) message(of protoreflect.MessageDescriptor) proto.Message {
	sort, err := protoregistry.GlobalTypes.FindMessageByName(of.FullName())
	require.NoError(s.T, err)
	return sort.New().Interface()
}
