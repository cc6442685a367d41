package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

// everyControl is a live page with each sort of control, which no single page of the console has.
const everyControl = `<!doctype html><script src="/assets/console.js" type="module"></script>
<main data-user="demo/ann" data-follow="/" data-pause="100"><p id="offline" hidden></p>
<form id="live" method="post" data-live>Version %d
  <label>Row <input type="checkbox" name="row" value="7"></label>
  <label for="side">Side</label><select id="side" name="side"><option>left<option>right</select>
  <label>Secret <input name="signingSecret"></label>
  <label>Comment <textarea name="comment"></textarea></label>
  <details><summary>%[1]d more</summary></details>
</form></main>`

func TestConsoleScriptLeavesAloneWhatTheUserIsDoing(t *testing.T) {
	t.Parallel()
	var version atomic.Int32
	mux := http.NewServeMux()
	mux.Handle("/assets/", http.FileServer(http.Dir(filepath.Join(testenv.Root(t), "console"))))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, everyControl, version.Load()) })
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	b := testbed.NewBrowser(t, server.URL)
	form := func() string { return b.Eval(`new URLSearchParams(new FormData(document.forms[0]))`) }

	b.Eval(`document.querySelector("summary").click()`)
	b.Fill("Side", "right", "Secret", "hush")
	b.Type("Row", " ")
	b.Type("Comment", "ac"+kb.ArrowLeft)
	for range 2 {
		b.See(fmt.Sprint("Version ", version.Add(1)))
	}
	assert.Equal(t, "comment,1", b.Eval(`[document.activeElement.name, document.activeElement.selectionStart]`))
	assert.Equal(t, "row=7&side=right&signingSecret=hush&comment=ac", form())
	assert.Equal(t, "true", b.Eval(`document.querySelector("details").open`))

	b.Reload()
	assert.Equal(t, "row=7&side=right&signingSecret=&comment=ac", form())
	assert.NotContains(t, b.Eval("JSON.stringify(sessionStorage)"), "hush")
}
