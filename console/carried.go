package console

import "net/url"

// carry takes a decision that was posted from one page to the address that answers it. A browser can go back to such
// a page, and not to the answer to a post. A post that is too long to keep is answered here.
func (v *visit) carry(about, to string, refusal error, here func() error) error {
	d := v.newDraft(about)
	if d.Typed = v.r.PostForm; refusal != nil {
		d.refuse(refusal)
	}
	if v.keepDraft(d) {
		return v.redirect(to)
	}
	return here()
}

// takeUp retypes the form that was last posted from a page, if it fits, and gives its refusal.
// A form that has come back after a sign-in is newer.
func (v *visit) takeUp(about string, fits func(typed url.Values) bool) (taken bool, refusal error) {
	d, found := v.findDraft(about)
	if !found || len(v.r.PostForm) > 0 || !fits(d.Typed) {
		return false, nil
	}
	v.retype(d)
	return true, d.refusal()
}

// addressed reports whether the address asks for the answer to this very form.
func (v *visit) addressed(typed url.Values) bool {
	id := v.r.URL.Query().Get("decision")
	return id != "" && id == typed.Get("decisionId")
}

// answerAt is the address of the answer to the posted form.
func (v *visit) answerAt(path string, query url.Values) string {
	query.Set("decision", v.typed("decisionId"))
	return withValues(path, query)
}
