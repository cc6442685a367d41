package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

func TestTheTaskPagesCommandsWork(t *testing.T) {
	testenv.Program(t, "curl")
	w := testbed.Up(t)
	assert.Regexp(t, `(?s)completed.*rejected.*rejected`, pasteFrom(w, "docs/try-it.md"))
	assert.Contains(t, pasteFrom(w, "docs/integrate.md"), "inv-1042")
	assert.Contains(t, paste(w, "bin/sluice status inv-1042 --watch --json"), "STATE_COMPLETED")
	assert.Regexp(t, `suspense-eur +-?0\.01 EUR`, pasteFrom(w, "docs/operate.md"))
}
