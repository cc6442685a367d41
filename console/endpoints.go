package console

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// endpoint is one of an org's. Its Endpoint is nil if it is gone.
type endpoint struct {
	*pb.Endpoint
	Org, ID string
}

// Path is that of its page.
func (e endpoint) Path() string {
	return "/webhooks/" + url.PathEscape(e.Org) + "/" + url.PathEscape(e.ID)
}

// List is the path of its org's endpoints.
func (e endpoint) List() string { return inOrg("/webhooks", e.Org) }

// Gone is empty while it exists.
func (e endpoint) Gone() string {
	if e.Endpoint != nil {
		return ""
	}
	return "There is no endpoint " + e.ID + ". If it was deleted, the audit trail says by whom."
}

// Facts describe it.
func (e endpoint) Facts() (f process.Facts) {
	f.Add("Endpoint", e.Org+"/"+e.ID)
	f.Add("URL", e.GetUrl())
	f.Add("Added by", e.GetCreatedBy())
	return f
}

func (v *visit) endpointsOf(org string) (all []endpoint, err error) {
	res, err := v.webhooks.ListEndpoints(v.ctx, &pb.ListEndpointsRequest{Org: org})
	for _, e := range res.GetEndpoints() {
		all = append(all, endpoint{e, org, e.GetId()})
	}
	return all, err
}

// endpoint reads the one that the path names.
func (v *visit) endpoint() (endpoint, error) {
	named := endpoint{Org: v.r.PathValue("org"), ID: v.r.PathValue("id")}
	all, err := v.endpointsOf(named.Org)
	if i := slices.IndexFunc(all, func(e endpoint) bool { return e.ID == named.ID }); i >= 0 {
		return all[i], nil
	}
	return named, err
}

func (v *visit) endpointsPage() (err error) {
	var view struct {
		settings
		Endpoints []endpoint
	}
	view.settings = v.customerSettings("Sluice posts an event to each endpoint whenever a process begins to wait, or ends.")
	if v.Caller.Is(process.Maker) {
		view.Actions = []link{{Text: "Add an endpoint", URL: "/webhooks/new"}}
	}
	if view.Org != "" {
		view.Endpoints, err = v.endpointsOf(view.Org)
	}
	if err := view.Filters.mark(err); err != nil {
		return err
	}
	return v.show("endpoints", screen{Title: "Webhooks", Code: view.Filters.code(), Body: view})
}

type deliveryRow struct{ *pb.Delivery }

// Reference is that of the process which the event tells of.
func (d deliveryRow) Reference() string {
	reference, _, _ := strings.Cut(d.GetEventId(), "_")
	return reference
}

// Result is how the last attempt went.
func (d deliveryRow) Result() string {
	if code, err := strconv.Atoi(d.GetLastResult()); err == nil {
		return "It answered " + d.GetLastResult() + " " + http.StatusText(code)
	}
	return capital(cmp.Or(d.GetLastResult(), "not tried yet"))
}

// Tone is the class of its badge.
func (d deliveryRow) Tone() string {
	switch d.GetState() {
	case pb.DeliveryState_DELIVERY_STATE_DELIVERED:
		return "completed"
	case pb.DeliveryState_DELIVERY_STATE_GIVEN_UP:
		return "failed"
	default:
		return "waiting"
	}
}

// endpointPage shows the deliveries. Asked to resend an event, it passes that on or marks the field.
func (v *visit) endpointPage() (err error) {
	view := struct {
		Endpoint   endpoint
		Deliveries []deliveryRow
		Pages      pager
		MayChange  bool
		Resend     form
	}{MayChange: v.Caller.Is(process.Maker), Resend: form{Fields: []field{{Name: "event", Label: "Event number"}}}}
	if view.Endpoint, err = v.endpoint(); err != nil {
		return err
	}
	e := view.Endpoint
	if e.Gone() != "" {
		return v.show("endpoint", screen{Title: "Endpoint " + e.ID, Body: view})
	}
	next := v.refreshed()
	if view.MayChange && v.r.Form.Has("event") {
		event, err := v.namedEvent(e.Org)
		if err == nil {
			return v.redirect(e.Path() + "/resend?event=" + strconv.FormatInt(event.GetNumber(), 10))
		} else if !belongsOnForm(err) {
			return err
		}
		fill(view.Resend.Fields, v.r.Form)
		view.Resend.blame(err)
		next.URL = e.Path()
	}
	res, err := v.webhooks.ListDeliveries(v.ctx, &pb.ListDeliveriesRequest{Org: e.Org, Id: e.ID, PageToken: v.pageToken()})
	if err != nil {
		return err
	}
	for _, d := range res.GetDeliveries() {
		view.Deliveries = append(view.Deliveries, deliveryRow{d})
	}
	view.Pages = v.pager(res.GetNextPageToken())
	return v.show("endpoint", screen{Title: "Endpoint " + e.ID, Code: view.Resend.code(), Body: view, Follow: next})
}
