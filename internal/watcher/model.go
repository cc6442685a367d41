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
	"strconv"
	"strings"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/config"
	"github.com/sluice-gateway/sluice/internal/partner"
)

const (
	// ModelTimeout bounds one call. A local model can be slow.
	ModelTimeout   = 3 * time.Minute
	maxReplyTokens = 4096
	maxReplyRunes  = 8000
)

// Refusal is a model's error reply. It leaves out the reply's own words, which may repeat the key.
type Refusal struct {
	Status int
	Code   string
	// Final is set if asking again cannot help. If not, RetryAfter may say when to.
	Final      bool
	RetryAfter time.Duration
}

func (r Refusal) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the model answered %d %s %.60s", r.Status, http.StatusText(r.Status), r.Code))
}

// Model is a planner behind an OpenAI-compatible chat endpoint.
type Model struct {
	name string
	chat openai.ChatCompletionService
}

// NewModel does not use openai.NewClient, which would send OPENAI_API_KEY to any endpoint.
func NewModel(c config.Model) *Model {
	client := *partner.HTTP
	client.Timeout = ModelTimeout
	// Temporal does the retrying.
	options := []option.RequestOption{option.WithBaseURL(c.URL), option.WithHTTPClient(&client), option.WithMaxRetries(0)}
	if c.APIKey != "" {
		options = append(options, option.WithAPIKey(string(c.APIKey)))
	}
	return &Model{name: c.Name, chat: openai.NewChatCompletionService(options...)}
}

// Name implements Planner.
func (m *Model) Name() string { return "model " + m.name }

// Next implements Planner.
func (m *Model) Next(ctx context.Context, transcript []*pb.Message) (*pb.Message, error) {
	request := openai.ChatCompletionNewParams{Model: m.name, MaxCompletionTokens: openai.Int(maxReplyTokens)}
	characters := 0
	for _, said := range transcript {
		request.Messages, characters = append(request.Messages, toOpenAI(said)), characters+len(said.GetText())
	}
	for _, t := range tools {
		request.Tools = append(request.Tools, t.definition())
	}
	completion, err := m.chat.New(ctx, request)
	if failure, ok := errors.AsType[*openai.Error](err); ok {
		return nil, refusalOf(failure)
	} else if err != nil {
		return nil, fmt.Errorf("the model did not answer: %w", err)
	}
	if len(completion.Choices) == 0 {
		return nil, errors.New("the model's answer has no choices")
	}

	said := completion.Choices[0].Message
	clip := func(text string) string { return fmt.Sprintf("%.*s", maxReplyRunes, strings.ToValidUTF8(text, "?")) }
	// A server that reports no usage is charged a token for every four characters.
	reply := &pb.Message{Text: clip(said.Content), Tokens: cmp.Or(max(0, completion.Usage.TotalTokens), int64(characters+len(said.RawJSON()))/4)}
	for _, call := range said.ToolCalls {
		reply.Calls = append(reply.Calls, &pb.ToolCall{Id: clip(call.ID), Tool: clip(call.Function.Name), Arguments: clip(call.Function.Arguments)})
	}
	return reply, nil
}

func refusalOf(failure *openai.Error) Refusal {
	r := Refusal{Status: failure.StatusCode, Code: failure.Code}
	passing := r.Status >= 500 || slices.Contains([]int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests}, r.Status)
	// A spent quota is a 429 too.
	r.Final = !passing || failure.Type == "insufficient_quota" || failure.Code == "insufficient_quota"
	if seconds, err := strconv.Atoi(failure.Response.Header.Get("Retry-After")); err == nil {
		r.RetryAfter = time.Duration(max(0, min(seconds, 60))) * time.Second
	}
	return r
}

func toOpenAI(m *pb.Message) openai.ChatCompletionMessageParamUnion {
	switch m.GetSpeaker() {
	case pb.Speaker_SPEAKER_SYSTEM:
		return openai.SystemMessage(m.GetText())
	case pb.Speaker_SPEAKER_TOOL:
		return openai.ToolMessage(m.GetText(), m.GetCallId())
	case pb.Speaker_SPEAKER_PLANNER:
		said := openai.AssistantMessage(m.GetText())
		for _, call := range m.GetCalls() {
			// A server may parse the arguments that it is sent back, and refuse the request for broken ones.
			arguments := call.GetArguments()
			if json.Unmarshal([]byte(arguments), new(map[string]json.RawMessage)) != nil {
				arguments = "{}"
			}
			said.OfAssistant.ToolCalls = append(said.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
				OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
					ID: call.GetId(), Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.GetTool(), Arguments: arguments},
				},
			})
		}
		return said
	default:
		return openai.UserMessage(m.GetText())
	}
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
