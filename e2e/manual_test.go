package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

func TestTheTaskPagesCommandsWork(t *testing.T) {
	testenv.Program(t, "curl")
	w := up(t)
	assert.Regexp(t, `(?s)completed.*rejected.*rejected`, w.pasteFrom("docs/try-it.md"))
	assert.Contains(t, w.pasteFrom("docs/integrate.md"), "inv-1042")
	assert.Contains(t, w.paste("bin/sluice status inv-1042 --watch --json"), "STATE_COMPLETED")
	assert.Regexp(t, `suspense-eur +-?0\.01 EUR`, w.pasteFrom("docs/operate.md"))
}
