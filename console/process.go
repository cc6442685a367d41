package console

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/process/display"
)

func processPages() pages {
	return pages{
		"GET /processes/{org}/{id}":            (*visit).processPage,
		"POST /processes/{org}/{id}":           (*visit).decide,
		"GET /processes/{org}/{id}/confirm":    (*visit).confirmPage,
		"GET /decide":                          (*visit).severalPage,
		"POST /decide":                         (*visit).decideSeveral,
		"GET /decide/result":                   (*visit).severalResultPage,
		"GET /processes/{org}/{id}/audit.csv":  (*visit).exportProcess,
		"GET /processes/{org}/{id}/report.csv": (*visit).exportReport,
		"GET /processes/{org}/{id}/items.csv":  (*visit).exportItems,
	}
}

// processView is the one page of every process.
type processView struct {
	Status     *pb.Status
	Money, Who string
	Flow       []node
	Facts      process.Facts
	Hits       []*pb.Hit
	History    []display.Event
	Warnings   []string
	Ballots    []ballot
	// To is where they are posted.
	To      string
	Problem *problem
	// Unsent is what was typed into a form that has gone.
	Unsent string
	// Again is the address of a form that is filled in from this process.
	Again string
	// FormKey changes only when the form must, so that an update leaves alone what is being typed.
	FormKey    string
	Breaks     *breaksView
	Transcript []*pb.Message
	Items      *itemsView
}

func (v *visit) statusRequest() *pb.GetStatusRequest {
	return &pb.GetStatusRequest{Org: v.r.PathValue("org"), Id: v.r.PathValue("id")}
}

func (v *visit) status() (*pb.Status, error) {
	res, err := v.processes.GetStatus(v.ctx, v.statusRequest())
	return res.GetStatus(), err
}

// processPage waits for a change if it is given the version that the browser has.
func (v *visit) processPage() error {
	req := v.statusRequest()
	if version, err := strconv.ParseInt(v.r.FormValue("after"), 10, 64); err == nil {
		req.AfterVersion, req.Timeout = &version, durationpb.New(20*time.Second)
		// A step that begins, or a worker that returns, changes no version.
		if v.r.Form.Has("moving") {
			req.Timeout = durationpb.New(600 * time.Millisecond)
		}
	}
	res, err := v.processes.GetStatus(v.ctx, req)
	if err != nil {
		return err
	}
	s := res.GetStatus()
	// What was typed comes back after the browser's Back too, as long as it is for the open wait.
	_, refusal := v.takeUp(pathOf(s), func(typed url.Values) bool {
		return v.addressed(typed) || !isFollowing(v.r) && typed.Get("waitId") == s.GetWait().GetId()
	})
	if !v.addressed(v.r.PostForm) {
		refusal = nil
	}
	return v.showProcess(s, refusal)
}

func followOf(s *pb.Status) follow {
	next := fmt.Sprintf("%s?after=%d", pathOf(s), s.GetVersion())
	switch {
	case process.TraitsOf(s).Transfers && (s.GetState() == pb.State_STATE_COMPLETED || s.GetState() == pb.State_STATE_RETURNED):
		// The money may yet come back, and GetStatus does not wait on what has ended. So the page asks, ever less often.
		pause := min(30*time.Second, max(time.Second, time.Since(s.GetEndedAt().AsTime())/4))
		return follow{URL: next, PauseMS: int(pause.Milliseconds())}
	case process.Ended(s):
		return follow{}
	case s.GetState() == pb.State_STATE_RUNNING || s.GetStale():
		return follow{URL: next + "&moving"}
	default:
		return follow{URL: next}
	}
}

func (v *visit) showProcess(s *pb.Status, refusal error) (err error) {
	actions, query := actionsOf(s, v.Caller), v.listQuery()
	view := processView{
		Status: s, Money: process.KindOf(s).Money(s), Who: display.WhoMustAct(s), Flow: flowOf(s), Facts: factsOf(s),
		Hits: inWords(process.Hits(s)), To: withValues(pathOf(s), query), Again: v.againOf(s), FormKey: fmt.Sprint(s.GetWait().GetId(), actions),
	}
	v.fillBallots(&view, ballotsOf(s, actions), refusal)
	_, approves := actionFor(actions, process.Approve)
	if approves {
		view.Warnings = process.BriefOf(s).Warnings
	}
	if view.History, err = v.history(s); err != nil {
		return err
	}
	if view.Breaks, err = v.breaks(s, approves); err != nil {
		return err
	}
	if process.TraitsOf(s).HasTranscript {
		res, err := v.watchers.GetTranscript(v.ctx, &pb.GetTranscriptRequest{Org: s.GetOrg(), Id: s.GetReference()})
		if err != nil {
			return err
		}
		view.Transcript = res.GetMessages()
	}
	if process.TraitsOf(s).HasItems {
		if view.Items, err = v.items(s); err != nil {
			return err
		}
	}
	next := followOf(s)
	if len(query) > 0 {
		next.URL = strings.Replace(next.URL, "?", "?"+query.Encode()+"&", 1)
	}
	return v.show("process", screen{Title: display.Summary(s), Code: form{Problem: view.Problem}.code(), Body: view, Follow: next})
}

// againOf is empty unless the process came to nothing, and the user could ask for it again.
func (v *visit) againOf(s *pb.Status) string {
	cameToNothing := s.GetState() == pb.State_STATE_CANCELLED || s.GetState() == pb.State_STATE_REJECTED && s.GetReason() != pb.Reason_REASON_BLOCKED
	if !cameToNothing || !v.Caller.MayStart(s) || process.TraitsOf(s).Hidden || process.Org(s.GetOrg()) != v.Caller.Org {
		return ""
	}
	for _, f := range process.KindOf(s).Forms() {
		if v.Caller.Is(f.Role) && !(starter{Form: f}).uploads() {
			return withValues("/new/"+f.Name, url.Values{"from": {s.GetId()}})
		}
	}
	return ""
}

// toolOf names the tool whose call a message answers.
func toolOf(transcript []*pb.Message, callID string) string {
	for _, message := range transcript {
		for _, call := range message.GetCalls() {
			if call.GetId() == callID {
				return call.GetTool()
			}
		}
	}
	return ""
}
