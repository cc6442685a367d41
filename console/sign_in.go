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

const (
	sessionCookie = "session"
	// sessionLife is the most: a session ends sooner if its token does.
	sessionLife = 12 * time.Hour
)

type session struct {
	Token  string
	Caller process.Caller
}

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

func (v *visit) signInPage() error { return v.askToSignIn(http.StatusOK, "") }

func (v *visit) askToSignIn(code int, why string) error {
	v.session = session{}
	return v.show("sign_in", screen{Title: "Sign in", Code: code, Here: localPath(v.r.FormValue("next")), Body: struct {
		OIDC bool
		Why  string
	}{v.issuer != nil, why}})
}

func (v *visit) signIn() (err error) {
	if v.issuer != nil {
		return errNoPage
	}
	token := strings.TrimSpace(v.r.PostFormValue("token"))
	if subject := v.r.PostFormValue("as"); subject != "" {
		if token, err = v.options.Sandbox.token(subject); err != nil {
			return err
		}
	}
	return v.admit(token, v.r.PostFormValue("next"))
}

func (v *visit) admit(token, next string) error {
	caller, err := v.options.Tokens.Verify(v.ctx, token)
	if err != nil {
		return v.askToSignIn(http.StatusUnauthorized, "The token is not valid: "+err.Error())
	}
	if !caller.HasRole() {
		return v.askToSignIn(http.StatusForbidden, "You have no role in "+string(caller.Org)+". Ask your administrator for one.")
	}
	if err := v.cookies.put(v.w, sessionCookie, session{token, caller}, sessionLife); err != nil {
		return err
	}
	// The page of the role before may be none of this one's.
	if !mayOpen(caller, next) {
		next = "/"
	}
	return v.redirect(localPath(next))
}

func (v *visit) signOut() error {
	v.cookies.drop(v.w, sessionCookie)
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
