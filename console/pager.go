package console

import (
	"net/url"
	"strings"
)

// maxPagesBack bounds the length of an address. From further on, the way back is the first page.
const maxPagesBack = 40

// pager has the addresses of the pages around one of a list, for the template "pager". The API's tokens only lead
// forwards, so an address carries those of the pages before it.
type pager struct{ First, Previous, Next string }

// pageToken asks the API for the page that the address names.
func (v *visit) pageToken() string { return v.asked("page") }

// pager takes the API's nextPageToken. The rest of the query stays as it is.
func (v *visit) pager(next string) pager {
	return pagerAt(v.r.URL.EscapedPath(), v.r.URL.Query(), next)
}

func pagerAt(path string, query url.Values, next string) (p pager) {
	current, before := query.Get("page"), query["back"]
	address := func(token string, before []string) string {
		query["page"], query["back"] = strings.Fields(token), before[max(0, len(before)-maxPagesBack):]
		return withValues(path, query)
	}
	if last := len(before) - 1; last >= 0 {
		if p.Previous = address(before[last], before[:last]); before[last] != "" {
			p.First = address("", nil)
		}
	} else if current != "" {
		p.First = address("", nil)
	}
	if next != "" {
		p.Next = address(next, append(before, current))
	}
	return p
}

func withValues(path string, query url.Values) string {
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

// asked is a parameter of the address, fit for a request to the API.
func (v *visit) asked(name string) string {
	return strings.TrimSpace(strings.ToValidUTF8(v.r.FormValue(name), "?"))
}
