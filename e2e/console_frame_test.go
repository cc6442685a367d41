package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func TestConsoleFrameFitsEveryScreen(t *testing.T) {
	w := testbed.Up(t)
	b := testbed.NewBrowser(t, w.ConsoleURL)
	b.Look("sign-in")
	b.Press("Operator")
	b.Press("Failed")
	b.Press("Maker")
	assert.Equal(t, "/", b.Eval("location.pathname"), "a maker has no such queue")
	b.Press("Operator")
	b.Open(w.ConsoleURL + "/processes/platform/" + w.Operator.In("platform").Start(&pb.StartRequest{Id: "run", Process: &pb.StartRequest_Watcher{Watcher: &pb.Watcher{}}}).GetId())
	b.Press("Maker")
	assert.Equal(t, "/", b.Eval("location.pathname"), "a maker cannot see the platform's processes")

	assert.EqualValues(t, 2, w.Maker.Pay("large", testbed.Amount("100000")).GetPolicy().GetApprovals())
	w.Maker.AwaitWait("large", approval)
	b.Open(w.PageOf("large"))
	b.Press("Second approver")
	b.See("100,000.00 EUR")
	b.SeeOnAPhone("Menu")
	b.Open(w.ConsoleURL + "/nowhere")
	b.Look("error")
	b.SeeOnAPhone("Go to the overview")
	b.Eval(testbed.ByText("button", "Menu") + ".click()")
	b.SeeOnAPhone("Inbox")
	b.Look("menu")
	b.Reload()

	b.Eval(`document.querySelector("h1").style.width = "1em"`)
	b.Eval(`document.querySelector("main p").style = "width: 500px; color: #888; background: #999"`)
	faults := strings.Join(b.Faults("spoilt"), "\n")
	for _, planted := range []string{"at 375 px, the page scrolls sideways", "at 810 px, text is squeezed", "at 1280 px, color-contrast"} {
		assert.Contains(t, faults, planted)
	}
}
