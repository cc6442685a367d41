package console

import (
	"cmp"
	"html"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// unsentID names a form that was posted from a page after its sign-in had ended. It is filled in again, and never
// sent by the console.
func unsentID(page string) string { return "unsent " + page }

var (
	// console/assets/drafts.js has the same rule.
	secretField = regexp.MustCompile(`(?i)secret|token|password`)
	// unseenFields are the forms' own, and mean nothing to a person.
	unseenFields = []string{"id", "decisionId", "wait", "waitId", "verdict", "step", "process"}
)

// signInAgain answers a request whose sign-in has ended.
func (v *visit) signInAgain() error {
	if v.r.Method != http.MethodPost {
		return v.redirect("/sign-in?next=" + url.QueryEscape(v.r.URL.RequestURI()))
	}
	page := v.formsPage()
	form := draft{ID: unsentID(page), Owner: v.was, Typed: v.posted()}
	if form.Owner != "" && v.keepDraft(form) {
		return v.redirect("/sign-in?next=" + url.QueryEscape(page))
	}
	// It is too long to keep, or there is no telling whose it is. So only its sender sees it, now.
	v.r.Form = url.Values{"next": {page}}
	return v.showSignIn(http.StatusUnauthorized, signInView{Why: "Your sign-in had ended, so nothing was sent.", Typed: form.textsNotIn("")})
}

// formsPage is the page that the form was on.
func (v *visit) formsPage() string {
	from, err := url.Parse(v.r.Referer())
	if err != nil || from.Host != v.r.Host && from.Host != v.origin.Host {
		from = v.r.URL
	}
	return localPath(from.RequestURI())
}

// posted is the form without its files and secrets.
func (v *visit) posted() url.Values {
	typed := url.Values{}
	maps.Copy(typed, v.r.PostForm)
	if parts, err := v.r.MultipartReader(); err == nil {
		for room := int64(maxFormBytes); room > 0; {
			part, err := parts.NextPart()
			if err != nil {
				break
			}
			if part.FileName() == "" {
				value, _ := io.ReadAll(io.LimitReader(part, room))
				typed.Add(part.FormName(), string(value))
				room -= int64(len(part.FormName()) + len(value) + 1)
			}
		}
	}
	maps.DeleteFunc(typed, func(name string, values []string) bool {
		return secretField.MatchString(name) || strings.Join(values, "") == ""
	})
	return typed
}

// resume gives a page the form that its user could not send from it, as if it had just been typed.
func (v *visit) resume() {
	form, found := v.findDraft(unsentID(v.r.URL.RequestURI()))
	if !found || v.r.Method != http.MethodGet || isFollowing(v.r) {
		return
	}
	v.dropDraft(form.ID)
	v.resumed = &form
	// The user takes the step again.
	form.Typed.Del("step")
	v.retype(form)
}

// textsNotIn returns what was typed into fields that a page does not have.
func (d *draft) textsNotIn(page string) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(d.Typed)) {
		if text := cmp.Or(d.Typed[name]...); text != "on" && !slices.Contains(unseenFields, name) && !strings.Contains(page, `name="`+html.EscapeString(name)+`"`) {
			texts = append(texts, text)
		}
	}
	return texts
}

// isFollowing is true when the script asks for a page's next state.
func isFollowing(r *http.Request) bool { return r.Header.Get("Sluice-Follow") != "" }
