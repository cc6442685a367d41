package watcher

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
)

const (
	// ModelTimeout bounds one call. A local model can be slow.
	ModelTimeout   = 3 * time.Minute
	maxReplyTokens = 4096
	maxReplyRunes  = 8000
	maxReplyBytes  = 256 << 10
)

// Model is a planner behind an OpenAI-compatible chat endpoint.
type Model struct {
	name string
	key  apiKey
	chat openai.ChatCompletionService
}

// NewModel does not use openai.NewClient, which would send OPENAI_API_KEY to any endpoint.
func NewModel(c config.Model) *Model {
	client := *partner.HTTP
	client.Timeout = ModelTimeout
	m := &Model{name: c.Name, key: apiKey(c.APIKey)}
	// Temporal does the retrying.
	options := []option.RequestOption{option.WithBaseURL(c.URL), option.WithHTTPClient(&client), option.WithMaxRetries(0), option.WithMiddleware(m.catchRefusal)}
	if c.APIKey != "" {
		options = append(options, option.WithAPIKey(string(c.APIKey)))
	}
	m.chat = openai.NewChatCompletionService(options...)
	return m
}

// Name implements Planner.
func (m *Model) Name() string { return "model " + m.name }

// Next implements Planner.
func (m *Model) Next(ctx context.Context, transcript []*pb.Message) (*pb.Message, error) {
	request := openai.ChatCompletionNewParams{Model: m.name, MaxCompletionTokens: openai.Int(maxReplyTokens)}
	characters := 0
	for _, said := range transcript {
		request.Messages, characters = append(request.Messages, toOpenAI(said)), characters+len(cmp.Or(said.GetOriginal(), said.GetText()))
	}
	for _, t := range tools {
		request.Tools = append(request.Tools, t.definition())
	}
	completion, err := m.chat.New(ctx, request)
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return nil, refusal
	} else if err != nil {
		return nil, errors.New("the model did not answer: " + m.key.hideIn(err.Error()))
	}
	// A router may have sent its 200 before the model failed.
	if len(completion.Choices) == 0 {
		return nil, Refusal{Status: http.StatusOK, Text: m.key.hideIn(complaintIn([]byte(completion.RawJSON())))}
	}
	said := completion.Choices[0].Message
	if len(said.RawJSON()) > maxReplyBytes {
		return nil, Refusal{Status: http.StatusOK, Text: fmt.Sprintf("its message is over the limit of %d bytes", maxReplyBytes), Final: true}
	}

	valid := func(text string) string { return strings.ToValidUTF8(text, "?") }
	reply := &pb.Message{Text: fmt.Sprintf("%.*s", maxReplyRunes, valid(said.Content)), Original: valid(said.RawJSON())}
	// A server that reports no usage is charged a token for every four characters.
	reply.Tokens = cmp.Or(max(0, completion.Usage.TotalTokens), int64(characters+len(said.RawJSON()))/4)
	for _, call := range said.ToolCalls {
		reply.Calls = append(reply.Calls, &pb.ToolCall{Id: valid(call.ID), Tool: valid(call.Function.Name), Arguments: valid(call.Function.Arguments)})
	}
	return reply, nil
}

func toOpenAI(m *pb.Message) openai.ChatCompletionMessageParamUnion {
	switch m.GetSpeaker() {
	case pb.Speaker_SPEAKER_SYSTEM:
		return openai.SystemMessage(m.GetText())
	case pb.Speaker_SPEAKER_TOOL:
		return openai.ToolMessage(m.GetText(), m.GetCallId())
	case pb.Speaker_SPEAKER_PLANNER:
		return openai.ChatCompletionMessageParamUnion{OfAssistant: new(param.Override[openai.ChatCompletionAssistantMessageParam](asGiven(m)))}
	default:
		return openai.UserMessage(m.GetText())
	}
}

// asGiven is a planner's message with every field that the model put in it: one that reasons refuses to go on
// without its thoughts and their signatures. Only what a server would refuse to take back is mended.
func asGiven(m *pb.Message) json.RawMessage {
	var said map[string]any
	decoder := json.NewDecoder(strings.NewReader(m.GetOriginal()))
	if decoder.UseNumber(); decoder.Decode(&said) != nil || said == nil {
		// It comes from the rules, or from a release that kept no original.
		said = map[string]any{"content": m.GetText()}
	}
	said["role"] = "assistant"
	given, _ := said["tool_calls"].([]any)
	delete(said, "tool_calls")

	// Each call must be answered, so those that were dropped are left out.
	var calls []any
	for i, call := range m.GetCalls() {
		whole := map[string]any{}
		if i < len(given) {
			fields, _ := given[i].(map[string]any)
			maps.Copy(whole, fields)
		}
		arguments := call.GetArguments()
		if json.Unmarshal([]byte(arguments), new(map[string]json.RawMessage)) != nil {
			arguments = "{}"
		}
		function := map[string]any{}
		fields, _ := whole["function"].(map[string]any)
		maps.Copy(function, fields)
		function["name"], function["arguments"] = call.GetTool(), arguments
		whole["id"], whole["type"], whole["function"] = call.GetId(), "function", function
		calls = append(calls, whole)
	}
	if len(calls) > 0 {
		said["tool_calls"] = calls
	} else if said["content"] == nil {
		said["content"] = ""
	}
	whole, _ := json.Marshal(said) // what came from JSON goes back into it
	return whole
}

func (t tool) definition() openai.ChatCompletionToolUnionParam {
	properties := map[string]any{}
	for name, description := range t.parameters {
		properties[name] = map[string]string{"type": "string", "description": description}
	}
	return openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
		Name: t.name, Description: openai.String(t.purpose),
		Parameters: openai.FunctionParameters{"type": "object", "properties": properties, "required": slices.AppendSeq([]string{}, maps.Keys(t.parameters))},
	})
}
