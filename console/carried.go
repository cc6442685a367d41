package console

import (
	"maps"
	"net/url"

	spb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const carriedCookie = "decision"

// carried takes a posted decision to the page that answers it, which is then fetched by a GET. A browser can go back
// to such a page, and not to the answer to a post. It lies in a cookie, since an address would show the comment.
type carried struct {
	// About is the path of the page that the form is on.
	User, About string
	Typed       url.Values
	Refusal     []byte
}

// carry sends the browser to an address, with what it posted. A post that is too long for that is answered here.
func (v *visit) carry(about, to string, refusal error, here func() error) error {
	c := carried{User: user(v.Caller), About: about, Typed: v.r.PostForm}
	if refusal != nil {
		c.Refusal, _ = proto.Marshal(status.Convert(refusal).Proto())
	}
	if v.cookies.putSmall(v.w, carriedCookie, c, sessionLife) == nil {
		return v.redirect(to)
	}
	v.cookies.drop(v.w, carriedCookie)
	return here()
}

// takeUp makes the form that was last posted from a page this visit's own, if it fits, and gives its refusal.
// A form that has come back after a sign-in is newer.
func (v *visit) takeUp(about string, fits func(typed url.Values) bool) (taken bool, refusal error) {
	var c carried
	if len(v.r.PostForm) > 0 || !v.cookies.get(v.r, carriedCookie, &c) || c.User != user(v.Caller) || c.About != about || !fits(c.Typed) {
		return false, nil
	}
	maps.Copy(v.r.PostForm, c.Typed)
	maps.Copy(v.r.Form, c.Typed)
	var said spb.Status
	if err := proto.Unmarshal(c.Refusal, &said); err != nil {
		return true, err
	}
	return true, status.ErrorProto(&said)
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
