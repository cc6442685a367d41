package testbed

import (
	"bytes"
	"cmp"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"
)

// move is a link, or a form with one of its buttons.
type move struct {
	to     *url.URL
	post   bool
	button string
	// values are a link's query, or a form's fields.
	values url.Values
	files  []string
}

func attribute(n *html.Node, name string) string {
	value, _ := lookUp(n, name)
	return value
}

func has(n *html.Node, name string) bool {
	_, found := lookUp(n, name)
	return found
}

func lookUp(n *html.Node, name string) (string, bool) {
	i := slices.IndexFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return n.Attr[i].Val, true
}

func elements(under *html.Node, tags ...string) (found []*html.Node) {
	for n := range under.Descendants() {
		if n.Type == html.ElementNode && slices.Contains(tags, n.Data) && !has(n, "disabled") {
			found = append(found, n)
		}
	}
	return found
}

func textIn(n *html.Node) (text string) {
	for part := range n.Descendants() {
		if part.Type == html.TextNode {
			text += part.Data
		}
	}
	return strings.TrimSpace(text)
}

// movesOn lists the links that stay on the site, and the forms of the page's content: those around it change the user.
func movesOn(page *html.Node, here *url.URL, typed map[string]string) (moves []move) {
	for _, link := range elements(page, "a") {
		if to, err := here.Parse(attribute(link, "href")); err == nil && to.Host == here.Host && !strings.HasPrefix(attribute(link, "href"), "#") {
			moves = append(moves, move{to: to, values: to.Query()})
		}
	}
	for _, content := range elements(page, "main") {
		for _, form := range elements(content, "form") {
			values, files := filledIn(form, typed)
			for _, button := range elements(form, "button") {
				to, err := here.Parse(cmp.Or(attribute(button, "formaction"), attribute(form, "action")))
				if err != nil || to.Host != here.Host {
					continue
				}
				m := move{to, cmp.Or(attribute(button, "formmethod"), attribute(form, "method")) == "post", textIn(button), maps.Clone(values), files}
				if name := attribute(button, "name"); name != "" {
					m.values.Set(name, attribute(button, "value"))
				}
				moves = append(moves, m)
			}
		}
	}
	return moves
}

func filledIn(form *html.Node, typed map[string]string) (values url.Values, files []string) {
	values = url.Values{}
	for _, control := range elements(form, "input", "select", "textarea") {
		name, value := attribute(control, "name"), attribute(control, "value")
		switch sort := attribute(control, "type"); {
		case sort == "file":
			files = append(files, name)
			continue
		case (sort == "checkbox" || sort == "radio") && !has(control, "checked"):
			continue
		case control.Data == "textarea":
			value = textIn(control)
		}
		for i, option := range elements(control, "option") {
			if i == 0 || has(option, "selected") {
				value = attribute(option, "value")
			}
		}
		if value = cmp.Or(value, typed[name]); value == "" && has(control, "required") {
			value = "word"
		}
		values.Add(name, value)
	}
	return values, files
}

func (m move) request(t testing.TB) *http.Request {
	t.Helper()
	to, method, sort := *m.to, http.MethodPost, "application/x-www-form-urlencoded"
	var body bytes.Buffer
	switch {
	case !m.post:
		method, to.RawQuery = http.MethodGet, m.values.Encode()
	case len(m.files) == 0:
		body.WriteString(m.values.Encode())
	default:
		parts := multipart.NewWriter(&body)
		for name := range m.values {
			require.NoError(t, parts.WriteField(name, m.values.Get(name)))
		}
		for _, name := range m.files {
			file, err := parts.CreateFormFile(name, "words.csv")
			require.NoError(t, err)
			_, _ = file.Write([]byte("word\n"))
		}
		require.NoError(t, parts.Close())
		sort = parts.FormDataContentType()
	}
	req, err := http.NewRequestWithContext(t.Context(), method, to.String(), &body)
	require.NoError(t, err)
	req.Header.Set("Content-Type", sort)
	return req
}
