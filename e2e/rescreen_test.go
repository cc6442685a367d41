package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
	"github.com/sluice-gateway/sluice/internal/process"
)

func TestAnOwnerWhoIsListedLaterGetsACaseThatFreezes(t *testing.T) {
	listed, err := os.ReadFile(testenv.Data(t, "ofac", "tiny", "sdn.csv"))
	require.NoError(t, err)
	lists := t.TempDir()
	testbed.PutFile(t, lists, "sdn.csv", string(listed))
	w := testbed.Up(t, "--sanctions-dir", lists)
	w.MustSluice("start", "onboarding", "gbp", "--account", "gbp", "--currency", "GBP", "--holder", "Ada Tiles", "--country", "GB",
		"--birth-date", "1980", "--owner", "Quentin Zarkovich, born 3 Nov 1962")
	assert.Equal(t, "1980", w.Maker.AwaitEnd("gbp", process.Completed).GetOnboarding().GetHolder().GetBirthDate())

	testbed.PutFile(t, lists, "sdn.csv", `1,"ZARKOVICH, Quentin","individual","SDNT",-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,-0- ,"DOB 03 Nov 1962."`+"\r\n"+string(listed))
	id := w.Analyst.AwaitAll(pb.Kind_KIND_CASE, 1)[0]
	hits := w.Analyst.AwaitWait(id, compliance).GetCase().GetHits()
	require.Equal(t, []string{"owners[0].name"}, fieldsHit(hits))
	assert.Equal(t, "1962-11-03", hits[0].GetBirthDate())
	w.Analyst.Decide(id, compliance, reject)
	w.Analyst.AwaitEnd(id, process.Rejected(pb.Reason_REASON_ACCOUNT_FROZEN))
}
