package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/dev/testbed"
	"github.com/sluice-gateway/sluice/internal/dev/testenv"
)

const korvaxRow = "7,KORVAX SHIPPING,-0-,-0-,-0-,-0-,-0-,-0-,-0-,-0-,-0-,-0-\n"

func screenCommand(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), testbed.SluicePath(t), append([]string{"screen", "--sanctions-dir", dir}, args...)...)
}

func TestScreenAnswersEveryLineInOrder(t *testing.T) {
	t.Parallel()
	input := "\ufeffBanco Nacional de Cuba\r\n\n" + strings.Repeat("x", 200_000) + "\nJos\xe9\nAcme Ltd"
	out, err := screenCommand(t, testenv.Data(t, "ofac", "2021-07-complete"), testbed.PutFile(t, t.TempDir(), "names.txt", input)).Output()
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	assert.Contains(t, string(exit.Stderr), "line 3 was not screened")

	lines := strings.Split(strings.TrimSpace(string(out)), "\n")
	require.Len(t, lines, 5)
	assert.Contains(t, lines[0], `{"name":"Banco Nacional de Cuba","hits":[{"id":"306","name":"BANCO NACIONAL DE CUBA","score":1,"why":`)
	assert.JSONEq(t, `{"name": "", "hits": []}`, lines[1])
	assert.Contains(t, lines[2], `x","error":"the name is longer than 1000 characters"}`)
	assert.JSONEq(t, `{"name": "Jos\ufffd", "error": "the line is not UTF-8 text"}`, lines[3])
	assert.JSONEq(t, `{"name": "Acme Ltd", "hits": []}`, lines[4])
}

func TestScreenAnswersThroughAPipeAndPicksUpNewFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testbed.PutFile(t, dir, "sdn.csv", korvaxRow)
	cmd := screenCommand(t, dir)
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	answers := bufio.NewScanner(out)
	ask := func(name string) string {
		fmt.Fprintln(in, name)
		require.True(t, answers.Scan())
		return answers.Text()
	}

	assert.Contains(t, ask("Korvex Shipping"), `"id":"7"`)
	assert.Contains(t, ask("Bellamy Marine"), `"hits":[]`)
	testbed.PutFile(t, dir, "alt.csv", "7,1,aka,BELLAMY MARINE,-0-\n")
	testbed.Eventually(t, "the new alias hits", func() bool { return strings.Contains(ask("Bellamy Marine"), `"id":"7"`) })
	require.NoError(t, in.Close())
	require.NoError(t, cmd.Wait())
}

func TestScreenShowsTheListAndNamesAFileThatItDoesNotRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testbed.PutFile(t, dir, "sdn.csv", "7,OKONKWO Tobias,individual,-0-,-0-,-0-,-0-,-0-,-0-,-0-,-0-,DOB 23 Nov 1962.\n")
	testbed.PutFile(t, dir, "eu.zip", "PK")
	cmd := screenCommand(t, dir)
	cmd.Stdin = strings.NewReader("Tobias Okonkwo\n")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err)
	assert.Contains(t, string(out), `file=eu.zip cause="not read`)
	assert.Contains(t, string(out), `"list":"OFAC SDN","birthDates":["1962-11-23"]}]}`)
}

func TestScreenRefusesATruncatedList(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testbed.PutFile(t, dir, "sdn.csv", korvaxRow+"8,BELL")
	out, err := screenCommand(t, dir).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(out), "line 2 is truncated")
}

func TestAStaleListAndAStrayFileAreReportedUntilMended(t *testing.T) {
	dir := t.TempDir()
	sdn, stray := testbed.PutFile(t, dir, "sdn.csv", korvaxRow), testbed.PutFile(t, dir, "eu.zip", "PK")
	written := time.Date(2021, 7, 1, 0, 0, 0, 0, time.UTC)
	require.NoError(t, os.Chtimes(sdn, written, written))
	w := testbed.Up(t, "--sanctions-dir", dir)
	w.Maker.Pay("listed", to("Korvax Shipping"))
	assert.Contains(t, w.Analyst.AwaitWait("listed", compliance).GetPayment().GetListVersion(), "OFAC SDN 2021-07-01 (file time)")

	out, err := w.Sluice("doctor")
	require.Error(t, err)
	assert.Contains(t, out, "stale list: OFAC SDN: OFAC SDN 2021-07-01 (file time) is older than screening.maxAge, 336 hours")
	assert.Contains(t, out, "list file: eu.zip: not read")
	metrics := scrape(t, w.WorkerMetricsURL)
	assert.Contains(t, metrics, `sluice_sanctions_list_date_seconds{from="file",list="OFAC SDN"} 1.6250976e+09`)
	assert.Contains(t, metrics, "sluice_sanctions_stale_lists 1")
	assert.Contains(t, metrics, "sluice_sanctions_file_faults 1")

	require.NoError(t, os.Remove(stray))
	testbed.PutFile(t, dir, "sdn.csv", korvaxRow)
	testbed.Eventually(t, "the doctor finds nothing", func() bool {
		_, err := w.Sluice("doctor")
		return err == nil
	})
}
