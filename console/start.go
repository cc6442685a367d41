package console

import (
	"cmp"
	"net/url"
	"strconv"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/process"
)

func formPages() pages {
	return pages{
		"GET /new/{form}":  (*visit).formPage,
		"POST /new/{form}": (*visit).postForm,
	}
}

// formPage is a form, its review, or word that it has been sent. Its address has the id of the process to be, so
// Back finds the same draft, and can start nothing twice.
func (v *visit) formPage() error {
	s, err := v.starter()
	if err != nil {
		return err
	}
	query := v.r.URL.Query()
	if v.resumed != nil {
		d := v.postedDraft(s)
		if earlier, _ := v.findDraft(d.ID); earlier.Started == "" {
			v.keepDraft(d)
			return v.showDraft(s, d, query.Has("review"))
		}
	}
	if process.CheckName(query.Get("id")) != nil {
		return v.redirect(v.withQuery("id", newID(s.Prefix)))
	}
	switch d, found := v.findDraft(query.Get("id")); {
	case d.Started != "":
		return v.show("sent", screen{Title: s.Title, Body: struct{ Word, ID, Started, Again string }{s.kind.Traits().Word, d.ID, d.Started, s.Path()}})
	case found:
		return v.showDraft(s, d, query.Has("review"))
	case query.Has("review"):
		return v.showForm(s, d, "What was typed here is no longer kept. Look in All activity for "+d.ID+" before you fill it in again.")
	case query.Has("from"):
		return v.showAgain(s, d, query.Get("from"))
	default:
		d.Typed = valuesOf(s.read(query))
		return v.showForm(s, d, "")
	}
}

func (v *visit) showDraft(s starter, d draft, review bool) error {
	if review && s.Preview != nil && d.Refusal == nil {
		err := v.showReview(s, d)
		if err == nil || !belongsOnForm(err) {
			return err
		}
		d.refuse(err)
	}
	return v.showForm(s, d, "")
}

// postForm takes every button of a form and of its review. Only the review's own starts what has one.
func (v *visit) postForm() error {
	s, err := v.starter()
	if err != nil {
		return err
	}
	if s.uploads() {
		err = v.readUploads(s)
	}
	d := v.postedDraft(s)
	review := false
	switch step := v.typed("step"); {
	case err != nil, d.More != "", step == "back":
	case s.Preview != nil && step != "send":
		_, err = v.ask(s, d)
		review = err == nil
	default:
		if d.Started, err = v.start(s, d); err == nil {
			d.Typed = nil
			v.keepDraft(d)
			return v.redirect(d.Started)
		}
	}
	if status.Code(err) == codes.AlreadyExists {
		err = status.Errorf(codes.AlreadyExists, "this form has already started %s, with other details. Send it again only if you want a second one", d.ID)
		d.ID = newID(s.Prefix)
	}
	if err != nil {
		if !belongsOnForm(err) {
			return err
		}
		d.refuse(err)
	}
	if !v.keepDraft(d) {
		return v.showDraft(s, d, review)
	}
	query := url.Values{"id": {d.ID}}
	if review {
		query.Set("review", "on")
	}
	return v.redirect(s.Path() + "?" + query.Encode())
}

func (v *visit) postedDraft(s starter) draft {
	d := v.newDraft(cmp.Or(v.typed("id"), newID(s.Prefix)))
	d.Typed, d.More = valuesOf(s.read(v.r.PostForm)), v.typed("more")
	for _, f := range s.Fields {
		count, _ := strconv.Atoi(v.typed(countName(f)))
		if countName(f) == d.More {
			count += rowsAtOnce
		}
		if count > rowsAtOnce {
			d.Typed.Set(countName(f), strconv.Itoa(count))
		}
	}
	return d
}

// start returns the page of the process.
func (v *visit) start(s starter, d draft) (string, error) {
	a, err := v.ask(s, d)
	if err != nil {
		return "", err
	}
	res, err := v.processes.Start(v.ctx, a.request)
	if err != nil {
		return "", err
	}
	return pathOf(res.GetStatus()), nil
}
