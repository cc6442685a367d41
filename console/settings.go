package console

import (
	"cmp"
	"net/url"
	"strings"
)

func settingsPages() pages {
	return pages{
		"GET /limits":                        (*visit).limitsPage,
		"GET /webhooks":                      (*visit).endpointsPage,
		"GET /webhooks/events":               (*visit).eventsPage,
		"GET /webhooks/new":                  (*visit).endpointForm,
		"POST /webhooks/new":                 (*visit).createEndpoint,
		"GET /webhooks/{org}/{id}":           (*visit).endpointPage,
		"GET /webhooks/{org}/{id}/secret":    (*visit).secretPage,
		"GET /webhooks/{org}/{id}/resend":    ask((*visit).resending),
		"POST /webhooks/{org}/{id}/resend":   carryOut((*visit).resending),
		"GET /webhooks/{org}/{id}/rotate":    ask((*visit).rotation),
		"POST /webhooks/{org}/{id}/rotate":   carryOut((*visit).rotation),
		"GET /webhooks/{org}/{id}/delete":    ask((*visit).deletion),
		"POST /webhooks/{org}/{id}/delete":   carryOut((*visit).deletion),
		"GET /clearances":                    (*visit).clearancesPage,
		"GET /clearances/{org}/{id}/revoke":  ask((*visit).revocation),
		"POST /clearances/{org}/{id}/revoke": carryOut((*visit).revocation),
		"GET /audit":                         (*visit).auditPage,
	}
}

// settingsTabs share one entry of the menu.
var settingsTabs = []link{
	{Text: "Limits", URL: "/limits"},
	{Text: "Webhooks", URL: "/webhooks"},
	{Text: "Events", URL: "/webhooks/events"},
	{Text: "Clearances", URL: "/clearances"},
	{Text: "Audit trail", URL: "/audit"},
}

// tabOf is the path of the tab that a page is under, if any.
func tabOf(path string) (tab string) {
	for _, t := range settingsTabs {
		if strings.HasPrefix(path+"/", t.URL+"/") {
			tab = t.URL
		}
	}
	return tab
}

// settings is what stands at the top of each tab.
type settings struct {
	About         string
	Tabs, Actions []link
	Filters       filters
	// Org is empty until staff have chosen one.
	Org string
}

// settings begins a tab, on which staff choose the org.
func (v *visit) settings(about string, fields ...field) settings {
	chosen := v.asked("org")
	s := settings{About: about, Org: cmp.Or(chosen, string(v.Caller.Org))}
	if v.Caller.IsStaff() {
		s.Org, fields = chosen, append([]field{v.orgFilter()}, fields...)
	}
	s.Filters = v.filters(fields)
	for _, tab := range settingsTabs {
		if tab.URL != "/clearances" || v.Caller.IsStaff() {
			s.Tabs = append(s.Tabs, link{Text: tab.Text, URL: inOrg(tab.URL, chosen), Current: tab.URL == tabOf(v.r.URL.Path)})
		}
	}
	return s
}

// customerSettings begins a tab that is about one customer. In a sandbox that is at first its own.
func (v *visit) customerSettings(about string, fields ...field) settings {
	s := v.settings(about, fields...)
	if v.Caller.IsStaff() {
		s.Org = cmp.Or(s.Org, string(v.options.Sandbox.Org))
		org := &s.Filters.Fields[0]
		if org.Value = s.Org; len(org.Options) > 0 {
			org.Options[0].Text = "Choose one"
		}
	}
	return s
}

// Ready reports whether there is something to list under the filters.
func (s settings) Ready() bool { return s.Org != "" && !s.Filters.Refused }

func inOrg(path, org string) string {
	if org == "" {
		return path
	}
	return path + "?org=" + url.QueryEscape(org)
}
