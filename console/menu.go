package console

import (
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

// mayOpen is false for a queue or a form that is another role's.
func mayOpen(caller process.Caller, path string) bool {
	path, _, _ = strings.Cut(path, "?")
	if name, ok := strings.CutPrefix(path, "/queues/"); ok {
		_, ok = queueFor(caller, name)
		return ok
	}
	name, isForm := strings.CutPrefix(path, "/new/")
	form, _ := starterNamed(name)
	return !isForm || caller.Is(form.Role)
}

type link struct {
	Text, URL string
	Current   bool
}

func (v *visit) menu() []link {
	links := []link{{Text: "Overview", URL: "/"}}
	for _, q := range queues() {
		if path := "/queues/" + q.name; mayOpen(v.Caller, path) {
			links = append(links, link{Text: q.title, URL: path})
		}
	}
	links = append(links, link{Text: "All activity", URL: "/processes"}, link{Text: "Accounts", URL: "/accounts"})
	links = append(links, v.formLinks(formsOf(func(t process.Traits) bool { return t.Queue == nil })...)...)
	for i := range links {
		links[i].Current = links[i].URL == v.r.URL.Path
	}
	return links
}

func (v *visit) formLinks(names ...string) (links []link) {
	for _, name := range names {
		if form, _ := starterNamed(name); v.Caller.Is(form.Role) {
			links = append(links, link{Text: form.Title, URL: "/new/" + name})
		}
	}
	return links
}
