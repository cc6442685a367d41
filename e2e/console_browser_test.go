package e2e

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

// browser is a headless Chromium that finds things as a person does, by their text and labels.
type browser struct {
	t   testing.TB
	ctx context.Context
}

func newBrowser(t testing.TB, url string) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, flag := range []string{"disable-gpu", "disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	// The browser lives as long as the context of its first action.
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 860)))
	b := &browser{t, ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the page read:\n%s", b.text())
		}
	})
	b.open(url)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.ctx, patience)
	defer stop()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b *browser) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

// eval gives nothing while a page is being replaced.
func (b *browser) eval(script string) string {
	ctx, stop := context.WithTimeout(b.ctx, patience)
	defer stop()
	value, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+script+")"))
	return value
}

func (b *browser) text() string { return b.eval("document.body.innerText") }

func (b *browser) see(text string) {
	b.t.Helper()
	eventually(b.t, "the page shows "+text, func() bool { return strings.Contains(b.text(), text) })
}

func byText(selector, text string) string {
	quoted, _ := json.Marshal(text)
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.textContent.trim() === %s)", selector, quoted)
}

// press clicks a button or a link once it is there, and waits for the page that follows.
func (b *browser) press(text string) {
	b.t.Helper()
	eventually(b.t, text+" can be pressed", func() bool {
		return b.eval("(e => e && (window.left = true, setTimeout(() => e.click()), 'pressed'))("+byText("button, a", text)+")") == "pressed"
	})
	eventually(b.t, text+" leads to a page", func() bool { return b.eval("!window.left && document.readyState") == "complete" })
}

func (b *browser) confirm(text string) { b.t.Helper(); b.press(text); b.press("Confirm") }

func labelled(label string) string { return byText("label", label) + "?.control" }

func (b *browser) fill(labelsAndValues ...string) {
	b.t.Helper()
	for i := 0; i < len(labelsAndValues); i += 2 {
		label := labelsAndValues[i]
		value, _ := json.Marshal(labelsAndValues[i+1])
		eventually(b.t, label+" can be filled in", func() bool {
			return b.eval(fmt.Sprintf("(e => e && (e.value = %s, e.value === %[1]s))(%s)", value, labelled(label))) == "true"
		})
	}
}

// look checks that the page fits a phone. With SLUICE_SCREENSHOTS set to a folder, it keeps pictures there.
func (b *browser) look(name string) {
	b.t.Helper()
	for _, width := range []int64{390, 1280} {
		b.do(chromedp.EmulateViewport(width, 860))
		require.Equal(b.t, "true", b.eval("document.documentElement.scrollWidth <= innerWidth"), "%s scrolls sideways at %d px", name, width)
		if dir := os.Getenv("SLUICE_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, width)), picture, 0o600))
		}
	}
}

func (w *world) browseAs(role string) *browser {
	w.t.Helper()
	b := newBrowser(w.t, w.ConsoleURL)
	b.press(role)
	return b
}

func (w *world) pageOf(id string) string { return w.ConsoleURL + "/processes/demo/" + id }
