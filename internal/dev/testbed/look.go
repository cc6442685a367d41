package testbed

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

//go:embed look.js
var lookScript string

// screen is one way to see a page. axe-core is slow, so it audits each colour scheme once.
type screen struct {
	width, height int64
	scheme        string
	audited       bool
}

var (
	phone   = screen{375, 667, "dark", true}
	tablet  = screen{810, 1080, "light", false}
	desktop = screen{1280, 860, "light", true}
)

// Look checks the page's layout on a phone, a tablet and a desktop, and that axe-core finds nothing serious.
// With SLUICE_SCREENSHOTS set to a folder, it keeps pictures there.
func (b *Browser) Look(name string) {
	b.t.Helper()
	assert.Empty(b.t, b.Faults(name), "on the page %s", name)
}

// Faults are what Look fails on.
func (b *Browser) Faults(name string) (faults []string) {
	b.t.Helper()
	if b.Eval("typeof axe") != "object" {
		run(b, chromedp.Evaluate[bool](testenv.NodeFile(b.t, "axe-core/axe.min.js")+"\n;true"))
	}
	for _, s := range []screen{phone, tablet, desktop} {
		b.use(s)
		for _, fault := range run(b, chromedp.Evaluate[[]string](fmt.Sprintf("%s\nfaults(%t)", lookScript, s.audited), chromedp.EvalAwaitPromise)) {
			faults = append(faults, fmt.Sprintf("at %d px, %s", s.width, fault))
		}
		if dir := os.Getenv("SLUICE_SCREENSHOTS"); dir != "" {
			require.NoError(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d.png", name, s.width)), run(b, chromedp.FullScreenshot(100)), 0o600))
		}
	}
	return faults
}

// SeeOnAPhone checks that a phone shows the whole of a button or a link with no scrolling.
func (b *Browser) SeeOnAPhone(text string) {
	b.t.Helper()
	b.use(phone)
	defer b.use(desktop)
	bottom := run(b, chromedp.Evaluate[float64](ByText("button, a", text)+".getBoundingClientRect().bottom + scrollY"))
	assert.Positive(b.t, bottom, "%s is hidden", text)
	assert.LessOrEqual(b.t, bottom, float64(phone.height), "%s is below a phone's first screen", text)
}

func (b *Browser) use(s screen) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(s.width, s.height))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}}})
	require.NoError(b.t, err)
}

func run[T any](b *Browser, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, stop := context.WithTimeout(b.ctx, Patience)
	defer stop()
	value, err := chromedp.Run(ctx, action)
	require.NoError(b.t, err)
	return value
}
