package console

import (
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/sluice-gateway/sluice/internal/platform/auth"
	"github.com/sluice-gateway/sluice/internal/process"
)

func signInPages() pages {
	return pages{
		"GET /sign-in":          (*visit).signInPage,
		"POST /sign-in":         (*visit).signIn,
		"GET /sign-in/oidc":     (*visit).leaveForIssuer,
		"GET /sign-in/callback": (*visit).returnFromIssuer,
		"POST /sign-out":        (*visit).signOut,
	}
}

// switchCookie names the page on which the sandbox's user has just changed.
const switchCookie = "switch"

// Sandbox lets anyone act as one of the demo users. It is for pretend money only.
type Sandbox struct {
	Secret auth.Secret
	Org    process.Org
}

type demoUser struct {
	Label, Subject string
	Role           process.Role
	Does           string
}

func (s Sandbox) users() []demoUser {
	if s.Secret == "" {
		return nil
	}
	return []demoUser{
		{"Maker", "demo-maker", process.Maker, "Sends payments and opens accounts"},
		{"Approver", "demo-approver", process.Approver, "Approves large payments"},
		{"Second approver", "demo-approver-2", process.Approver, "For payments that need two people"},
		{"Viewer", "demo-viewer", process.Viewer, "Reads the customer's books"},
		{"Compliance", "demo-compliance", process.Compliance, "Reviews sanctions hits and opens cases"},
		{"Operator", "demo-operator", process.Operator, "Resolves failures and reconciles"},
		{"Second operator", "demo-operator-2", process.Operator, "Approves another's correction"},
		{"Auditor", "demo-auditor", process.Auditor, "Reads everything, changes nothing"},
	}
}

func (s Sandbox) token(subject string) (string, error) {
	users := s.users()
	i := slices.IndexFunc(users, func(u demoUser) bool { return u.Subject == subject })
	if i < 0 {
		return "", errNoPage
	}
	return s.Secret.Mint(process.DemoCaller(subject, s.Org, users[i].Role), sessionLife)
}

type signInView struct {
	OIDC bool
	Why  string
	// Typed is a form that was not sent, and cannot be kept.
	Typed []string
}

func (v *visit) signInPage() error {
	if slices.ContainsFunc(v.drafts, func(d draft) bool { return d.ID == unsentID(v.r.FormValue("next")) }) {
		return v.askToSignIn(http.StatusOK, "Your sign-in had ended, so nothing was sent. Sign in again, and what you typed comes back.")
	}
	return v.askToSignIn(http.StatusOK, "")
}

func (v *visit) askToSignIn(code int, why string) error {
	return v.showSignIn(code, signInView{Why: why})
}

func (v *visit) showSignIn(code int, view signInView) error {
	v.session, view.OIDC = session{}, v.issuer != nil
	return v.show("sign_in", screen{Title: "Sign in", Code: code, Here: localPath(v.r.FormValue("next")), Body: view})
}

func (v *visit) signIn() (err error) {
	if v.issuer != nil {
		return errNoPage
	}
	token, next := strings.TrimSpace(v.r.PostFormValue("token")), v.r.PostFormValue("next")
	if subject := v.r.PostFormValue("as"); subject != "" {
		if token, err = v.options.Sandbox.token(subject); err != nil {
			return err
		}
		if err := v.cookies.putSmall(v.w, switchCookie, next, pageTime); err != nil {
			return err
		}
	}
	return v.admit(tokens{Token: token}, next)
}

// justSwitched is true, once, on the page that the sandbox's new user was sent back to. It may be none of theirs.
func (v *visit) justSwitched() bool {
	var page string
	if v.r.Method != http.MethodGet || !v.cookies.get(v.r, switchCookie, &page) || page != v.r.URL.RequestURI() {
		return false
	}
	v.cookies.drop(v.w, switchCookie)
	return true
}

func (v *visit) admit(t tokens, next string) error {
	s, err := v.open(v.ctx, t, time.Now().Add(sessionLife))
	if err != nil {
		return v.askToSignIn(http.StatusUnauthorized, "The token is not valid: "+err.Error())
	}
	if !s.Caller.HasRole() {
		return v.askToSignIn(http.StatusForbidden, "You have no role in "+string(s.Caller.Org)+". Ask your administrator for one.")
	}
	if err := v.remember(s); err != nil {
		return err
	}
	return v.redirect(localPath(next))
}

func (v *visit) signOut() error {
	v.cookies.dropAll(v.w, v.r)
	if v.issuer != nil && v.Refresh != "" {
		if err := v.issuer.revoke(v.ctx, v.Refresh); err != nil {
			v.options.Log.WarnContext(v.ctx, "a refresh token was not revoked", "error", err)
		}
	}
	return v.redirect("/sign-in")
}

// localPath keeps a link from sending someone who signs in to another site.
func localPath(path string) string {
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.HasPrefix(path, "/sign-") ||
		strings.Contains(path, `\`) || strings.ContainsFunc(path, unicode.IsControl) {
		return "/"
	}
	return path
}
