package console

import (
	"fmt"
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
	Actions    []action
	Form       form
	// FormKey changes only when the form must, so that an update leaves alone what is being typed.
	FormKey    string
	Breaks     []*pb.ReportLine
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
	return v.showProcess(res.GetStatus(), nil)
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

func (v *visit) showProcess(s *pb.Status, refusal error) error {
	view := processView{
		Status: s, Money: process.KindOf(s).Money(s), Who: display.WhoMustAct(s), Flow: flowOf(s), Facts: factsOf(s), History: historyOf(s),
		Hits: process.Hits(s), Actions: actionsOf(s, v.Caller), Breaks: s.GetReconciliation().GetTally().GetBreaks(),
	}
	view.Form = form{ID: newID("console"), Fields: decisionFields(s, view.Actions)}
	view.FormKey = fmt.Sprint(s.GetWait().GetId(), s.GetWait().GetAllowedVerdicts(), len(view.Actions))
	fill(view.Form.Fields, v.r.PostForm)
	if refusal != nil {
		view.Form.blame(refusal)
	}
	if process.TraitsOf(s).HasTranscript {
		res, err := v.watchers.GetTranscript(v.ctx, &pb.GetTranscriptRequest{Org: s.GetOrg(), Id: s.GetReference()})
		if err != nil {
			return err
		}
		view.Transcript = res.GetMessages()
	}
	next := followOf(s)
	if process.TraitsOf(s).HasItems {
		var err error
		if view.Items, err = v.items(s); err != nil {
			return err
		}
		if query := v.itemQuery().Encode(); query != "" {
			next.URL = strings.Replace(next.URL, "?", "?"+query+"&", 1)
		}
	}
	return v.show("process", screen{Title: display.Summary(s), Code: view.Form.code(), Body: view, Follow: next})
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
