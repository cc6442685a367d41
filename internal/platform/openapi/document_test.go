package openapi

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/proto"
)

const loans = `syntax = "proto3";
package sluice.v1;
import "google/protobuf/any.proto";
import "sluice/v1/money.proto";
import "sluice/v1/options.proto";
service LoanService {
  // Lends money.
  rpc Lend(LendRequest) returns (Loan);
  rpc FindLoan(FindLoanRequest) returns (Loan);
}
message LendRequest { string org = 1; Loan loan = 2; }
message FindLoanRequest { string org = 1; int32 page_size = 2; map<string, string> tags = 3; }
message Loan {
  Money amount = 1;
  repeated Loan parts = 2;
  google.protobuf.Any terms = 3;
  optional bool secured = 4;
  int64 repaid = 5 [(found) = true];
}`

const loanRoutes = `
    - {selector: sluice.v1.LoanService.Lend, post: "/v1/orgs/{org}/loans", body: "*"}
    - {selector: sluice.v1.LoanService.FindLoan, get: "/v1/orgs/{org}/loans"}
`

// withLoans is the real definition with a new service, and more lines under x-required.
func withLoans(t *testing.T, routes, required string) fs.FS {
	t.Helper()
	files := fstest.MapFS{"sluice/v1/loan.proto": {Data: []byte(loans)}}
	require.NoError(t, fs.WalkDir(proto.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = proto.Files.ReadFile(name)
		}
		return err
	}))
	files["http.yaml"].Data = append(files["http.yaml"].Data, routes...)
	files["openapi.yaml"].Data = []byte(strings.Replace(string(files["openapi.yaml"].Data), "x-required:\n", "x-required:\n  "+required+"\n", 1))
	return files
}

func TestANewRPCIsDescribedWithNoMoreWork(t *testing.T) {
	t.Parallel()
	content, err := build(withLoans(t, loanRoutes, "Loan: [amount]"))
	require.NoError(t, err)
	doc, err := openapi3.NewLoader().LoadFromData(content)
	require.NoError(t, err)
	require.NoError(t, doc.Validate(t.Context()))

	route := doc.Paths.Value("/v1/orgs/{org}/loans")
	assert.Equal(t, "Lends money.", route.Post.Description)
	assert.NotNil(t, route.Post.Responses.Default())
	assert.NotNil(t, route.Get.Parameters.GetByInAndName("query", "pageSize"))
	assert.Equal(t, "deepObject", route.Get.Parameters.GetByInAndName("query", "tags").Style)

	asked, answered := doc.Components.Schemas["LoanInput"].Value, doc.Components.Schemas["Loan"].Value
	assert.Equal(t, []string{"amount", "parts", "secured", "terms"}, slices.Sorted(maps.Keys(asked.Properties)))
	assert.Equal(t, []string{"amount"}, asked.Required)
	assert.Equal(t, []string{"amount", "parts", "repaid"}, answered.Required)
}

func TestAMistakeInTheDefinitionIsNamed(t *testing.T) {
	t.Parallel()
	for want, files := range map[string]fs.FS{
		"Loan has no field sum":          withLoans(t, "", "Loan: [sum]"),
		"x-required: Lone":               withLoans(t, "", "Lone: [amount]"),
		"Borrow: there is no such RPC":   withLoans(t, "    - {selector: sluice.v1.LoanService.Borrow, get: /x}", ""),
		`Lend: a body must be "*"`:       withLoans(t, "    - {selector: sluice.v1.LoanService.Lend, post: /x, body: loan}", ""),
		"response_body is not supported": withLoans(t, "    - {selector: sluice.v1.LoanService.Lend, post: /x, response_body: amount}", ""),
	} {
		_, err := build(files)
		assert.ErrorContains(t, err, want)
	}
}
