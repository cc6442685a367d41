package watcher

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/platform/config"
)

const testKey = "sk-proj-Zq81/xLm4Tt09vKe"

func modelBehind(t *testing.T, handler http.HandlerFunc) *Model {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	return NewModel(config.Model{URL: server.URL, Name: "small", APIKey: testKey})
}

func TestAModelGetsItsMessageBackAsItGaveIt(t *testing.T) {
	const call = `{"id": "c", "type": "function", "function": {"name": "doctor", "arguments": "{}"}`
	calls := func(n int) string { return `"tool_calls": [` + strings.Repeat(call+"},", n-1) + call + "}]" }
	signed := `, "extra_content": {"google": {"thought_signature": "` + strings.Repeat("Cg==", maxReplyRunes) + `"}}}`
	for name, c := range map[string]struct{ given, mended string }{
		"DeepSeek":   {given: `"content": "", "reasoning_content": "First the doctor.", ` + calls(1)},
		"no thought": {given: `"content": "", "reasoning_content": "", ` + calls(1)},
		"OpenRouter": {given: `"content": null, "reasoning": "Hm", "reasoning_details": [{"type": "reasoning.encrypted", "data": "e30=", "index": 0}], ` + calls(2)},
		"Gemini":     {given: `"tool_calls": [` + call + signed + `, ` + call + `}]`},
		"parts":      {given: `"content": [{"type": "thinking", "thinking": "Hm"}], ` + calls(1)},
		"broken call": {
			`"tool_calls": [{"function": {"name": "doctor", "arguments": "{"}` + signed + "]",
			`"tool_calls": [` + strings.Replace(call, `"c"`, `"call_1_0"`, 1) + signed + "]",
		},
		"too many":     {calls(maxCalls + 1), calls(maxCalls)},
		"nothing said": {`"content": null, "reasoning_content": "Hm", "tool_calls": []`, `"content": "", "reasoning_content": "Hm"`},
	} {
		t.Run(name, func(t *testing.T) {
			var request struct{ Messages []json.RawMessage }
			f := newFixture(t)
			f.Planner = modelBehind(t, func(w http.ResponseWriter, r *http.Request) {
				assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
				fmt.Fprintf(w, `{"choices": [{"message": {"role": "assistant", %s}}]}`, c.given)
			})
			for step := range int32(2) {
				_, err := f.Think(t.Context(), "run", step+1, "")
				require.NoError(t, err)
			}
			assert.JSONEq(t, `{"role": "assistant", `+cmp.Or(c.mended, c.given)+`}`, string(request.Messages[2]))
		})
	}
}

func TestAModelsErrorIsToldWithoutTheKey(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		status     int
		body, want string
		final      bool
	}{
		{400, `{"error": {"message": "The reasoning_content must\nbe passed back.", "code": null}}`, "400 Bad Request: The reasoning_content must be passed back.", true},
		{400, `[{"error": {"code": 400, "message": "A thought_signature is missing."}}]`, "400 Bad Request: A thought_signature is missing.", true},
		{404, `{"error": "no model small"}`, `404 Not Found: {"error": "no model small"}`, true},
		{502, "upstream \xff is down", "502 Bad Gateway: upstream ? is down", false},
		{503, "", "503 Service Unavailable", false},
		{200, `{"error": {"message": "No provider took ` + testKey + `"}}`, "200 OK: No provider took [key]", false},
		{401, `{"error": {"message": "Wrong key: sk-pr*****9vKe. Or sk-...9vKe"}}`, "401 Unauthorized: Wrong key: [key] Or [key]", true},
		{401, `{"key":"sk-proj-Zq81\/xLm4Tt09vKe"}`, `401 Unauthorized: {"key":"[key]"}`, true},
		{401, strings.Repeat("x", maxErrorRunes-7) + " " + testKey + " and more", "401 Unauthorized: " + strings.Repeat("x", maxErrorRunes-7) + " [key] ", true},
		{200, `{"choices": [{"message": {"content": "` + strings.Repeat("x", maxReplyBytes) + `"}}]}`, "200 OK: its message is over the limit of 262144 bytes", true},
	} {
		_, err := modelBehind(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).Next(t.Context(), nil)
		var refusal Refusal
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, []any{"the model answered " + c.want, c.final}, []any{err.Error(), refusal.Final})
	}
}
