package console

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

func (v *visit) endpointForm() error {
	if err := v.need(process.Maker); err != nil {
		return err
	}
	return v.showEndpointForm(nil)
}

func (v *visit) showEndpointForm(refusal error) error {
	f := form{Fields: []field{
		{Name: "id", Label: "Name", Hint: "Your own, such as erp.", Required: true},
		{Name: "url", Label: "URL", Hint: "Where the events are posted. It begins with https://.", Required: true},
	}}
	fill(f.Fields, v.r.Form)
	if refusal != nil {
		f.blame(refusal)
	}
	return v.show("new_endpoint", screen{Title: "Add an endpoint", Code: f.code(), Body: f})
}

// createEndpoint is safe to repeat: the API answers the same person with the same secret.
func (v *visit) createEndpoint() error {
	if err := v.need(process.Maker); err != nil {
		return err
	}
	e := endpoint{Org: string(v.Caller.Org), ID: v.typed("id"), Endpoint: &pb.Endpoint{Url: v.typed("url")}}
	err := v.fetchSecret(e)
	switch {
	case err == nil:
		return v.redirect(e.Path() + "/secret")
	case status.Code(err) == codes.AlreadyExists:
		return v.showEndpointForm(asRefusal(process.Invalid("id", "an endpoint has this name already")))
	case belongsOnForm(err):
		return v.showEndpointForm(err)
	default:
		return err
	}
}

// A secret goes from a post to its page in a sealed cookie, so that it is in no address, and a reload posts nothing.
const secretCookie, secretLife = "secret", 5 * time.Minute

type carriedSecret struct{ Subject, Path, Secret string }

// fetchSecret makes the endpoint if it is new.
func (v *visit) fetchSecret(e endpoint) error {
	res, err := v.webhooks.CreateEndpoint(v.ctx, &pb.CreateEndpointRequest{Org: e.Org, Id: e.ID, Url: e.GetUrl()})
	if err != nil {
		return err
	}
	return v.cookies.put(v.w, secretCookie, carriedSecret{v.Caller.Subject, e.Path(), res.GetSecret()}, secretLife)
}

func (v *visit) secretPage() error {
	e, err := v.endpoint()
	if err != nil {
		return err
	}
	var carried carriedSecret
	if v.cookies.get(v.r, secretCookie, &carried) && carried.Subject == v.Caller.Subject && carried.Path == e.Path() {
		v.cookies.drop(v.w, secretCookie)
	} else {
		carried.Secret = ""
	}
	return v.show("secret", screen{Title: "Signing secret", Body: struct {
		Endpoint endpoint
		Secret   string
	}{e, carried.Secret}})
}

// endpointChange begins a change of the endpoint that the path names.
func (v *visit) endpointChange(title string, action pb.Action) (endpoint, change, error) {
	if err := v.need(process.Maker); err != nil {
		return endpoint{}, change{}, err
	}
	e, err := v.endpoint()
	c := change{Title: title, Facts: e.Facts(), Moot: e.Gone(), Back: e.Path(), then: e.Path(), org: e.Org, is: recordOf(action, e.ID)}
	if e.Gone() != "" {
		c.Back = e.List()
	}
	return e, c, err
}

func (v *visit) rotation() (change, error) {
	e, c, err := v.endpointChange("Rotate the secret", pb.Action_ACTION_ROTATE_SECRET)
	c.Effect = "You get a new secret. The present one signs beside it for 24 hours, and any older one stops at once."
	c.make = func(ctx context.Context) error {
		_, err := v.webhooks.RotateSecret(ctx, &pb.RotateSecretRequest{Org: e.Org, Id: e.ID})
		return err
	}
	// The answer to the rotation itself may have been lost to a double click.
	c.after, c.then = func() error { return v.fetchSecret(e) }, e.Path()+"/secret"
	return c, err
}

func (v *visit) deletion() (change, error) {
	e, c, err := v.endpointChange("Delete the endpoint", pb.Action_ACTION_DELETE_ENDPOINT)
	c.Effect, c.then = "It gets no more events, not even those that it is still owed, and its log is removed.", e.List()
	c.make = func(ctx context.Context) error {
		_, err := v.webhooks.DeleteEndpoint(ctx, &pb.DeleteEndpointRequest{Org: e.Org, Id: e.ID})
		return err
	}
	return c, err
}

func (v *visit) resending() (change, error) {
	e, c, err := v.endpointChange("Resend an event", pb.Action_ACTION_RESEND_EVENT)
	if err != nil {
		return c, err
	}
	event, err := v.namedEvent(e.Org)
	c.Effect = "The endpoint gets the event at once, even if it has had it before."
	c.Facts.Add("Event", fmt.Sprint(event.GetNumber(), ". ", event.What()))
	c.Facts.Add("About", event.About())
	ofEndpoint := c.is
	c.is = func(r *pb.AuditRecord) bool { return ofEndpoint(r) && strings.HasSuffix(r.GetDetail(), event.GetId()) }
	c.make = func(ctx context.Context) error {
		_, err := v.webhooks.Resend(ctx, &pb.ResendRequest{Org: e.Org, Id: e.ID, EventNumber: event.GetNumber()})
		return err
	}
	return c, err
}
