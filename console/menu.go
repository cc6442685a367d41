package console

import (
	"slices"

	"github.com/sluice-gateway/sluice/internal/process"
)

type link struct {
	Text, URL string
	Current   bool
}

func (v *visit) menu() []link {
	links := []link{{Text: "Overview", URL: "/"}}
	for _, q := range queues() {
		if _, ok := queueFor(v.Caller, q.name); ok {
			links = append(links, link{Text: q.title, URL: "/queues/" + q.name})
		}
	}
	links = append(links, link{Text: "All activity", URL: "/processes"}, link{Text: "Accounts", URL: "/accounts"})
	forms := formsOf(func(t process.Traits) bool { return t.Queue == nil })
	links = append(links, v.formLinks(slices.DeleteFunc(forms, func(name string) bool { return name == limitsForm })...)...)
	for i := range links {
		links[i].Current = links[i].URL == v.r.URL.Path
	}
	return append(links, link{Text: "Settings and audit", URL: settingsTabs[0].URL, Current: tabOf(v.r.URL.Path) != ""})
}

func (v *visit) formLinks(names ...string) (links []link) {
	for _, name := range names {
		if form, _ := starterNamed(name); form.allows(v.Caller) {
			links = append(links, link{Text: form.Title, URL: "/new/" + name})
		}
	}
	return links
}
