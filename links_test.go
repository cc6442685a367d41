package sluice_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	fencedCode  = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	linkTarget  = regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	sourcePath  = regexp.MustCompile("`((?:activities|cmd|console|deploy|docs|e2e|examples|gen|internal|proto|server|worker|workflows)/[\\w./-]*)`")
)

func prose(t *testing.T, files fs.FS, page string) string {
	t.Helper()
	text, err := fs.ReadFile(files, page)
	require.NoError(t, err)
	return fencedCode.ReplaceAllString(string(text), "")
}

// anchors names a page's headings as GitHub does.
func anchors(text string) []string {
	var names []string
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		name := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name]-1)
		}
		names = append(names, name)
	}
	return names
}

// brokenLinks lists a page's relative links that lead to no file, or to no heading.
func brokenLinks(t *testing.T, files fs.FS, page string) []string {
	t.Helper()
	var broken []string
	for _, match := range linkTarget.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, files, page), ""), -1) {
		link, err := url.Parse(match[1])
		require.NoError(t, err, page)
		if link.IsAbs() {
			continue
		}
		target := page
		if link.Path != "" {
			target = path.Join(path.Dir(page), link.Path)
		}
		if !exists(files, target) || link.Fragment != "" && !slices.Contains(anchors(prose(t, files, target)), link.Fragment) {
			broken = append(broken, match[1])
		}
	}
	return broken
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, path.Clean(name))
	return err == nil
}

func TestTheManualsLinksAndPathsLeadSomewhere(t *testing.T) {
	t.Parallel()
	checkout := os.DirFS(".")
	pages, err := fs.Glob(checkout, "docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	// The changelog also names files that are gone.
	assert.Empty(t, brokenLinks(t, checkout, "CHANGELOG.md"))
	for _, page := range append(pages, "README.md") {
		assert.Empty(t, brokenLinks(t, checkout, page), page)
		// The paths on this page are in the reader's own module.
		if page == "docs/adding-a-kind.md" {
			continue
		}
		for _, match := range sourcePath.FindAllStringSubmatch(prose(t, checkout, page), -1) {
			assert.True(t, exists(checkout, match[1]), "%s names %s", page, match[1])
		}
	}
}

func TestABrokenLinkIsNoticed(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{
		"README.md": {Data: []byte("# A customer's `life`\n## Twice\n## Twice\n```sh\n# comment\n```\n")},
		"docs/a.md": {Data: []byte("# Here\n[good](#here) [good](../README.md#a-customers-life) [good](../README.md#twice-1) " +
			"[good](https://example.com/x) `f[T](x)` [`bad`](b.md) [bad](#there) [bad](../README.md#comment)")},
	}
	assert.Equal(t, []string{"b.md", "#there", "../README.md#comment"}, brokenLinks(t, files, "docs/a.md"))
}
