package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

// Browser is a headless Chromium that finds things as a person does, by their text and labels.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// NewBrowser opens a page in a browser of its own.
func NewBrowser(t testing.TB, url string) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WSURLReadTimeout(Patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	// With no back-forward cache, Back loads the page again, which is when it can lose what was typed.
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-back-forward-cache"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	// The browser lives as long as the context of its first action.
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 860)))
	b := &Browser{t, ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the page read:\n%s", b.Text())
		}
	})
	b.Open(url)
	return b
}

// Do runs steps that must succeed.
func (b *Browser) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.ctx, Patience)
	defer stop()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// Open goes to a page.
func (b *Browser) Open(url string) { b.t.Helper(); b.Do(chromedp.Navigate(url)) }

// Eval gives nothing while a page is being replaced.
func (b *Browser) Eval(script string) string {
	ctx, stop := context.WithTimeout(b.ctx, Patience)
	defer stop()
	value, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+script+")"))
	return value
}

// Text is all that the page says.
func (b *Browser) Text() string { return b.Eval("document.body.innerText") }

// See waits until the page says this.
func (b *Browser) See(text string) {
	b.t.Helper()
	Eventually(b.t, "the page shows "+text, func() bool { return strings.Contains(b.Text(), text) })
}

// ByText is a script that finds an element by its text.
func ByText(selector, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.textContent.trim() === %s)", selector, quoted)
}

// Press clicks a button or a link once it is there, and waits for the page that follows.
func (b *Browser) Press(text string) {
	b.t.Helper()
	Eventually(b.t, text+" can be pressed", func() bool {
		return b.Eval("(e => e && (window.left = true, setTimeout(() => e.click()), 'pressed'))("+ByText("button, a", text)+")") == "pressed"
	})
	b.awaitPage(text)
}

// Confirm presses a button that asks again, and says yes.
func (b *Browser) Confirm(text string) { b.t.Helper(); b.Press(text); b.Press("Confirm") }

// Labelled is a script that finds a field by its label.
func Labelled(label string) string { return ByText("label", label) + "?.control" }

// Fill fills in fields, each given as its label and its value.
func (b *Browser) Fill(labelsAndValues ...string) {
	b.t.Helper()
	for i := 0; i < len(labelsAndValues); i += 2 {
		label := labelsAndValues[i]
		value, _ := json.Marshal(labelsAndValues[i+1])
		Eventually(b.t, label+" can be filled in", func() bool {
			return b.Eval(fmt.Sprintf("(e => e && (e.value = %s, e.value === %[1]s))(%s)", value, Labelled(label))) == "true"
		})
	}
}

// Type presses real keys in a field.
func (b *Browser) Type(label, keys string) {
	b.t.Helper()
	Eventually(b.t, label+" takes the focus", func() bool {
		return b.Eval("(e => e && (e.focus(), document.activeElement === e))("+Labelled(label)+")") == "true"
	})
	b.Do(chromedp.KeyEvent(keys))
}

// Enter presses the real Enter key in a field, and waits for the page that follows. If none should, Type "\r".
func (b *Browser) Enter(label string) {
	b.t.Helper()
	b.leave("Enter", func() { b.Type(label, "\r") })
}

// Back goes back as the browser's button does, and fails if that shows the browser's own error page.
func (b *Browser) Back() {
	b.t.Helper()
	history, err := chromedp.Run(b.ctx, chromedp.NavigationEntries())
	require.NoError(b.t, err)
	require.Positive(b.t, history.CurrentIndex, "there is no page to go back to")
	b.leave("Back", func() {
		_, err := chromedp.Call(b.ctx, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: history.Entries[history.CurrentIndex-1].ID})
		require.NoError(b.t, err)
	})
	require.NotEqual(b.t, "chrome-error:", b.Eval("location.protocol"), "Back shows the browser's error page")
}

// Reload loads the page again.
func (b *Browser) Reload() { b.t.Helper(); b.Do(chromedp.Reload()) }

func (b *Browser) leave(how string, act func()) {
	b.t.Helper()
	b.Eval("window.left = true")
	act()
	b.awaitPage(how)
}

func (b *Browser) awaitPage(how string) {
	b.t.Helper()
	Eventually(b.t, how+" leads to a page", func() bool { return b.Eval("!window.left && document.readyState") == "complete" })
}

// Value is what a field holds.
func (b *Browser) Value(label string) string { return b.Eval(Labelled(label) + "?.value") }

// BrowseAs signs in to the console as the sandbox's user with this role.
func (w *World) BrowseAs(role string) *Browser {
	w.T.Helper()
	b := NewBrowser(w.T, w.ConsoleURL)
	b.Press(role)
	return b
}

// PageOf is the address of the console's page for a process of demo.
func (w *World) PageOf(id string) string { return w.ConsoleURL + "/processes/demo/" + id }
