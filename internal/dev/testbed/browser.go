package testbed

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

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
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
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
	Eventually(b.t, text+" leads to a page", func() bool { return b.Eval("!window.left && document.readyState") == "complete" })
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

// Look checks that the page fits a phone. With SLUICE_SCREENSHOTS set to a folder, it keeps pictures there.
func (b *Browser) Look(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280} {
		b.Do(chromedp.EmulateViewport(width, 860))
		require.Equal(b.t, "true", b.Eval("document.documentElement.scrollWidth <= innerWidth"), "%s scrolls sideways at %d px", name, width)
		if dir := os.Getenv("SLUICE_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o600))
		}
	}
}

// BrowseAs signs in to the console as the sandbox's user with this role.
func (w *World) BrowseAs(role string) *Browser {
	w.T.Helper()
	b := NewBrowser(w.T, w.ConsoleURL)
	b.Press(role)
	return b
}

// PageOf is the address of the console's page for a process of demo.
func (w *World) PageOf(id string) string { return w.ConsoleURL + "/processes/demo/" + id }
