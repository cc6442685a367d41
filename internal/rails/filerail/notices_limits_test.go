package filerail

import (
	"context"
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hostile is a file that repeats something, and why it is refused.
type hostile struct{ name, head, repeated, cause string }

const (
	inReport       = "<Document><CstmrPmtStsRpt>"
	inTransaction  = inReport + "<TxInfAndSts>"
	inNotification = "<BkToCstmrDbtCdtNtfctn><Ntfctn>"
)

var hostiles = []hostile{
	{"nested", inReport, "<TxInfAndSts>", "nested more than 64 deep"},
	{"nested-unknown", "", "<a>", "nested more than 64 deep"},
	{"empty", inReport, "<TxInfAndSts/>", "more than 200000 records"},
	{"empty-reports", "<a>", "<CstmrPmtStsRpt/>", "more than 200000 records"},
	{"empty-parts", inNotification + "<Ntry><NtryDtls>", "<TxDtls/>", "more than 200000 records"},
	{"wide", inTransaction, "<StsRsnInf/>", "<TxInfAndSts> has more than 100000 elements"},
	{"wide-envelope", "<a>", "<b/>", "more than 100000 elements outside"},
	{"attributes", "<a>", "<b" + strings.Repeat(` c=""`, 257) + "/>", "more than 256 attributes"},
	{"huge-attribute", `<a b="`, "x", "longer than 1 MiB"},
	{"huge-name", "<a>", "<" + strings.Repeat("b", 9000) + ">", "longer than 8 KiB"},
	{"huge-text", inTransaction + "<TxSts>", "x", "longer than 1 MiB"},
	{"text-in-pieces", inTransaction + "<TxSts>", "xxxxxxxxxxxxxxxx<!---->", "longer than 1 MiB"},
	{"huge-comment", "<!--", "x", "longer than 1 MiB"},
	{"declarations", "", `<?xml version="1.0" encoding="latin1"?><?xml version="1.0" encoding="koi8-r"?>`, "has declared"},
}

func (h hostile) file(bytes int) string {
	return h.head + strings.Repeat(h.repeated, bytes/len(h.repeated))
}

// watched tells how far a file was read.
type watched struct {
	*strings.Reader
	reached int64
}

func (w *watched) ReadAt(p []byte, offset int64) (int, error) {
	w.reached = max(w.reached, offset)
	return w.Reader.ReadAt(p, offset)
}

func TestAHostileFileIsRefusedEarlyWithItsCause(t *testing.T) {
	t.Parallel()
	for _, h := range hostiles {
		file := &watched{Reader: strings.NewReader(h.file(8 << 20))}
		_, err := readNews(file, file.Size(), is(ourIBAN))
		require.ErrorContains(t, err, h.cause, h.name)
		assert.Less(t, file.reached, int64(4<<20), h.name)
	}
}

// echoing has a group with long texts, which each of its transactions takes over.
func echoing(transactions int) string {
	long := strings.Repeat("x", 900_000)
	return tag("CstmrPmtStsRpt",
		tag("OrgnlGrpInfAndSts", tag("OrgnlMsgId", long), tag("GrpSts", "RJCT"), tag("StsRsnInf", tag("AddtlInf", long, " duplicate"))),
		strings.Repeat("<TxInfAndSts/>", transactions))
}

func TestAGroupsLongTextsAreNotCopiedForEachTransaction(t *testing.T) {
	t.Parallel()
	all, err := read([]byte(echoing(3)), ourIBAN)
	require.NoError(t, err)
	require.Len(t, all, 3+1, "the last is for the rest of the group")
	assert.Less(t, len(all[2].reason)+len(all[2].doubt)+len(all[2].reference), 2000)
	assert.Contains(t, all[2].doubt, "rejects a duplicate", "the end of the text still counts")
}

func TestAFileThatTwoServersDiedOnIsSetAside(t *testing.T) {
	t.Parallel()
	for deaths, taken := range []int{1, 1, 0} {
		b := newBank(t)
		b.write(settledReport)
		b.poll(0)
		for range deaths {
			_, err := b.markReading(b.seen[fileName], b.now)
			require.NoError(t, err)
		}
		b.poll(time.Second)
		assert.Empty(t, b.notes(), "they may still be reading")
		b.poll(2 * time.Minute)
		assert.Len(t, b.taken, taken)
		assert.Equal(t, taken == 0, strings.Contains(strings.Join(b.notes(), ""), "stopped twice"))
		marks, err := os.ReadDir(b.path(readingFolder))
		require.NoError(t, err)
		assert.Empty(t, marks)
	}
}

func TestAFileThatCausesAPanicIsSetAside(t *testing.T) {
	t.Parallel()
	b := newBank(t)
	b.Take = func(context.Context, Event) error { panic("a bug") }
	b.send(settledReport)
	assert.Contains(t, strings.Join(b.notes(), ""), "a bug")
}

// BenchmarkHostileFile reports how far the heap grows while a file of 27 MB is refused, or the worst that passes is read.
func BenchmarkHostileFile(b *testing.B) {
	measure := func(name string, content func() string, refused bool) {
		b.Run(name, func(b *testing.B) {
			path := b.TempDir() + "/file"
			require.NoError(b, os.WriteFile(path, []byte(content()), 0o600))
			file, err := os.Open(path)
			require.NoError(b, err)
			defer file.Close()
			info, err := file.Stat()
			require.NoError(b, err)
			var most uint64
			for b.Loop() {
				most = max(most, heapGrowth(func() { _, err = readNews(file, info.Size(), is(ourIBAN)) }))
				require.Equal(b, refused, err != nil, err)
			}
			b.ReportMetric(float64(most)/1e6, "heap-MB")
		})
	}
	for _, h := range hostiles {
		measure(h.name, func() string { return h.file(27e6) }, true)
	}
	measure("worst-that-passes", func() string { return echoing(199_990) }, false)
}

func heapGrowth(work func()) uint64 {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	runtime.GC()
	before, done := heap(), make(chan struct{})
	go func() { defer close(done); work() }()
	for most := before; ; most = max(most, heap()) {
		select {
		case <-done:
			return max(most, heap()) - before
		case <-time.After(time.Millisecond):
		}
	}
}
