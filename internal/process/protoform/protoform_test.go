package protoform_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/protoform"
)

func TestAFieldIsReadByEitherOfItsNames(t *testing.T) {
	t.Parallel()
	var request pb.DecideRequest
	require.NoError(t, protoform.Unmarshal([]byte(`{"decisionId": "d1", "wait_id": "2"}`), &request))
	assert.Equal(t, "d1", request.GetDecisionId())
	assert.Equal(t, "2", request.GetWaitId())
}

func TestAnErrorNamesTheFieldAndWhatItTakes(t *testing.T) {
	t.Parallel()
	start, decide, list := &pb.StartRequest{}, &pb.DecideRequest{}, &pb.ListRequest{}
	for _, c := range []struct {
		message           proto.Message
		body, field, text string
	}{
		{start, ``, "body", "is not valid JSON"},
		{start, `{"id": "a",}`, "body", "at byte 12"},
		{start, `[]`, "body", "must be a JSON object"},
		{start, `null`, "body", "null"},
		{start, `{"id": "a", "id": "b"}`, "body", `duplicate field "id"`},
		{start, "{\"id\": \"\xff\"}", "id", "UTF-8"},
		{start, `{"payment": "eur"}`, "payment", "must be a JSON object"},
		{start, `{"id": "a", "payment": {"beneficiary": {"ibn": ""}}}`, "payment.beneficiary.ibn", "is not a known field"},
		{start, `{"payment": {"amount": {"value": 125.50}}}`, "payment.amount.value", "in quotes"},
		{start, `{"payment": {"require_approval": "yes"}}`, "payment.require_approval", "true or false"},
		{start, `{"payment": {"approvalTimeout": "1h"}}`, "payment.approvalTimeout", `"3600s"`},
		{start, `{"payment": {"hits": [{}, {"id": 1}]}}`, "payment.hits[1].id", "in quotes"},
		{decide, `{"verdict": "approve"}`, "verdict", "one of VERDICT_APPROVE, VERDICT_REJECT"},
		{decide, `{"clears": "1"}`, "clears", "must be a list"},
		{list, `{"pageSize": 1.5}`, "pageSize", "whole number"},
	} {
		var problems process.Problems
		require.ErrorAs(t, protoform.Unmarshal([]byte(c.body), c.message), &problems, c.body)
		require.Len(t, problems, 1, c.body)
		assert.Equal(t, c.field, problems[0].Field, c.body)
		assert.Contains(t, problems[0].Text, c.text, c.body)
	}
}
