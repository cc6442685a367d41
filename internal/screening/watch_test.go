package screening_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sluice-gateway/sluice/internal/screening"
)

// watch runs a list on synctest's clock. Its log may be read after pass.
func watch(t *testing.T, f files) (list *screening.List, dir string, log *bytes.Buffer) {
	t.Helper()
	dir, log = f.writeTo(t, t.TempDir()), &bytes.Buffer{}
	list = open(t, dir)
	go list.Watch(t.Context(), slog.New(slog.NewTextHandler(log, nil)))
	return list, dir, log
}

func pass(seconds time.Duration) {
	time.Sleep(seconds * time.Second)
	synctest.Wait()
}

var newRow = sdnRow(3, "OKONKWO, Tobias", "individual")

func TestNewFilesAreTakenOnceTheyHoldStill(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		list, dir, _ := watch(t, files{"sdn.csv": twoRows})
		content := twoRows
		for range 5 {
			content += newRow
			files{"sdn.csv": content}.writeTo(t, dir)
			pass(1)
			assert.False(t, finds(t, list, "Tobias Okonkwo", "3"))
		}
		pass(1)
		assert.True(t, finds(t, list, "Tobias Okonkwo", "3"))
	})
}

func TestTheLastGoodListOutlivesBadFiles(t *testing.T) {
	t.Parallel()
	marked := files{"sdn.csv": twoRows + newRow + mark, "alt.csv": alias}
	for cause, c := range map[string]struct {
		good, bad files
		remove    string
	}{
		"empty":                       {good: marked, bad: files{"sdn.csv": ""}},
		"line 3 is truncated":         {good: marked, bad: files{"sdn.csv": twoRows + "3,OKON"}},
		"lost OFAC's end mark":        {good: marked, bad: files{"sdn.csv": twoRows}},
		"shrank from 3 rows":          {good: marked, bad: files{"sdn.csv": firstRow + mark}},
		`alt.csv cause="has vanished`: {good: marked, remove: "alt.csv"},
		`sdn.csv cause="has vanished`: {good: marked, remove: "sdn.csv"},
		"lacks the entries":           {good: files{"sdn.csv": twoRows, "alt.csv": alias}, bad: files{"sdn.csv": firstRow}},
	} {
		synctest.Test(t, func(t *testing.T) {
			list, dir, log := watch(t, c.good)
			before := screen(t, list, "Muller Freight")
			c.bad.writeTo(t, dir)
			if c.remove != "" {
				require.NoError(t, os.Remove(filepath.Join(dir, c.remove)))
			}
			pass(10)
			assert.Equal(t, before, screen(t, list, "Muller Freight"), cause)
			assert.Equal(t, 1, bytes.Count(log.Bytes(), []byte(cause)), "%s in %s", cause, log)

			files{"sdn.csv": sdnRow(4, "HALVORSEN", "vessel") + c.good["sdn.csv"], "alt.csv": alias}.writeTo(t, dir)
			pass(2)
			assert.True(t, finds(t, list, "Halvorsen", "4"), cause)
		})
	}
}

func TestOneBadListDoesNotHoldBackAnother(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		list, dir, _ := watch(t, files{"sdn.csv": twoRows, "un.xml": unList, "uk.xml": ukList})
		files{"sdn.csv": twoRows + newRow, "un.xml": unList[:200], "uk.xml": "<html>Try later</html>", "eu.xml": euList}.writeTo(t, dir)
		pass(2)
		for name, id := range map[string]string{"Tobias Okonkwo": "3", "Ingrid Halvorsen": "un:XXi.001", "Pavel Drozdenko": "uk:RUS0001", "Marek Vondrasek": "eu:13"} {
			assert.True(t, finds(t, list, name, id), name)
		}
		assert.Equal(t, []string{"un.xml", "uk.xml", "uk.xml"}, faultyFiles(list))
	})
}
