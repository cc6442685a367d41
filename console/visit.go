package console

import (
	"bytes"
	"context"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/sluice-gateway/sluice/internal/platform/upload"
	"github.com/sluice-gateway/sluice/internal/process"
)

const (
	maxFormBytes = 64 << 10
	pageTime     = 40 * time.Second
	// uploadTime also bounds an export.
	uploadTime = 15 * time.Minute
)

// visit is one request, and who makes it.
type visit struct {
	*Console
	w http.ResponseWriter
	r *http.Request
	// ctx carries the user's token to the API.
	ctx context.Context
	session
	// was is the session's user, even if it has ended.
	was    string
	drafts []draft
	// resumed is the form that has come back after a sign-in, if any.
	resumed *draft
}

type page func(*visit) error

var (
	errNoPage    = status.Error(codes.NotFound, "no such page")
	errSignedOut = status.Error(codes.Unauthenticated, "not signed in")
)

func (c *Console) handler(serve page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Console: c, w: w, r: r}
		form, _ := starterNamed(r.PathValue("form"))
		uploads := form.uploads() && r.Method == http.MethodPost
		bytesAllowed, timeAllowed := int64(maxFormBytes), pageTime
		if uploads || slices.Contains([]string{".csv", ".xml"}, path.Ext(r.URL.Path)) {
			timeAllowed = uploadTime
		}
		if v.recall(timeAllowed) && r.Method == http.MethodGet {
			// The browser gets its new cookie now: a long poll answers late, or is given up.
			w.Header().Set("Location", "/"+strings.TrimLeft(r.URL.RequestURI(), "/"))
			w.WriteHeader(http.StatusTemporaryRedirect)
			return
		}
		if uploads && v.Caller.Is(form.Role) {
			bytesAllowed += upload.Limit
		}
		if v.was = user(v.Caller); v.ended() {
			v.session = session{}
		}
		r.Body = http.MaxBytesReader(w, r.Body, bytesAllowed)
		ctx, cancel := context.WithTimeout(r.Context(), timeAllowed)
		defer cancel()
		v.ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+v.Token)

		err := r.ParseForm()
		if err != nil {
			err = status.Error(codes.InvalidArgument, "the form is too large, or cannot be read")
		} else {
			v.drafts = v.readDrafts()
			v.resume()
			err = serve(v)
		}
		if err != nil {
			v.fail(err)
		}
	})
}

func signedIn(serve page) page {
	return func(v *visit) error {
		if v.Token == "" {
			return errSignedOut
		}
		return serve(v)
	}
}

// scope is the org whose processes the user lists.
func (v *visit) scope() string {
	if v.Caller.IsStaff() {
		return string(process.AllOrgs)
	}
	return string(v.Caller.Org)
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// withQuery is this page's address with one parameter changed, or nothing if the value is empty.
func (v *visit) withQuery(name, value string) string {
	if value == "" {
		return ""
	}
	query := v.r.URL.Query()
	query.Set(name, value)
	return v.r.URL.EscapedPath() + "?" + query.Encode()
}

// screen is what the layout is given.
type screen struct {
	Title string
	// Code is the HTTP status, if not 200.
	Code   int
	Body   any
	Follow follow

	Caller    process.Caller
	Menu      []link
	DemoUsers []demoUser
	// Here is where to return after a change of role.
	Here string
	// Posted is true of a page that answers a post, and Resumed of one whose form has come back after a sign-in.
	Posted, Resumed bool
	// Unplaced is what has come back, and has no field any more.
	Unplaced []string
}

// User is whose drafts the script keeps.
func (s screen) User() string { return user(s.Caller) }

// follow tells the script where to get the page's next state, and how long to pause first.
type follow struct {
	URL     string
	PauseMS int
}

// refreshed is for a page that has no version to wait on.
func (v *visit) refreshed() follow { return follow{URL: v.r.URL.RequestURI(), PauseMS: 3000} }

func (v *visit) show(template string, s screen) error {
	s.Caller, s.Menu, s.DemoUsers = v.Caller, v.menu(), v.options.Sandbox.users()
	if s.Here == "" {
		s.Here = v.r.URL.EscapedPath()
	}
	s.Posted, s.Resumed = v.r.Method == http.MethodPost, v.resumed != nil
	var html bytes.Buffer
	err := templates()[template].Execute(&html, s)
	if err == nil && s.Resumed {
		s.Unplaced = v.resumed.textsNotIn(html.String())
		html.Reset()
		err = templates()[template].Execute(&html, s)
	}
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(max(s.Code, http.StatusOK))
	_, _ = html.WriteTo(v.w)
	return nil
}

func (v *visit) fail(err error) {
	if status.Code(err) == codes.Unauthenticated {
		if err = v.signInAgain(); err == nil {
			return
		}
	}
	p := explain(err)
	if (p.Code == http.StatusNotFound || p.Code == http.StatusForbidden) && v.justSwitched() {
		_ = v.redirect("/")
		return
	}
	if p.Code == http.StatusInternalServerError {
		v.options.Log.ErrorContext(v.ctx, "a page failed", "page", v.r.Pattern, "error", err)
	}
	if err := v.show("error", screen{Title: p.Title, Code: p.Code, Body: p}); err != nil {
		http.Error(v.w, p.Title, p.Code)
	}
}
