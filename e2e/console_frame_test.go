package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
)

func TestConsoleFrameFitsEveryScreen(t *testing.T) {
	w := testbed.Up(t)
	b := testbed.NewBrowser(t, w.ConsoleURL)
	b.Look("sign-in")
	b.Press("Operator")
	b.SeeOnAPhone("Menu")
	b.Open(w.ConsoleURL + "/nowhere")
	b.Look("error")
	b.SeeOnAPhone("Go to the overview")

	b.Eval(`document.querySelector("h1").style.width = "1em"`)
	b.Eval(`document.querySelector("main p").style = "width: 500px; color: #888; background: #999"`)
	faults := strings.Join(b.Faults("spoilt"), "\n")
	for _, planted := range []string{"at 375 px, the page scrolls sideways", "at 810 px, text is squeezed", "at 1280 px, color-contrast"} {
		assert.Contains(t, faults, planted)
	}
}
