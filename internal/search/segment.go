package search

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

// A segment is some thousands of documents, numbered from the newest. It never changes. It has three sorts of page:
//
//   - Terms in their order, each with the numbers of its documents. Such a page's key is its last term.
//   - Runs, which give the position and reference for runLength numbers.
//   - The fences: each run's newest and oldest position. Their key is the first after all terms.
const (
	// pageBytes keeps a page within one row of PostgreSQL's.
	pageBytes = 1800
	runLength = 32
	runBytes  = runLength / 8
	// FencesKey is the key of a segment's fences.
	FencesKey = "\xfe"
)

// ErrDamaged means that a page is not as it was written.
var ErrDamaged = errors.New("a page of the search index is damaged")

// Page is a part of a segment.
type Page struct {
	Key  string
	Data []byte
}

// Segment is what Pack makes.
type Segment struct {
	Newest, Oldest process.Position
	Pages          []Page
}

// RunKey is the key of a run's page.
func RunKey(run int) string { return string(binary.BigEndian.AppendUint32([]byte{0xff}, uint32(run))) }

// Pack makes a segment of one document or more.
func Pack(documents []Document) Segment {
	slices.SortFunc(documents, func(a, b Document) int { return cmp.Compare(b.Position, a.Position) })
	var runs []Page
	var fences []string
	for run := range slices.Chunk(documents, runLength) {
		bare := make([]Document, len(run))
		for i, d := range run {
			bare[i].Hit = d.Hit
		}
		runs = append(runs, Page{RunKey(len(runs)), []byte(Lines(bare))})
		fences = append(fences, string(run[0].Position), string(run[len(run)-1].Position))
	}
	pages := append(termPages(documents), Page{FencesKey, []byte(strings.Join(fences, " "))})
	return Segment{documents[0].Position, documents[len(documents)-1].Position, append(pages, runs...)}
}

// termPages writes a term as what it adds to the one before, and a number as its distance from the one before.
func termPages(documents []Document) []Page {
	type posting struct {
		last int
		gaps []byte
	}
	postings := make(map[string]*posting, 4*len(documents))
	for number, d := range documents {
		for _, term := range d.Terms {
			p := postings[term]
			if p == nil {
				p = &posting{}
				postings[term] = p
			}
			p.gaps, p.last = binary.AppendUvarint(p.gaps, uint64(number-p.last)), number
		}
	}
	var pages []Page
	var page Page
	for _, term := range slices.Sorted(maps.Keys(postings)) {
		gaps := compact(postings[term].gaps, len(documents))
		if len(page.Data) > 0 && len(page.Data)+len(term)+len(gaps) > pageBytes {
			pages, page = append(pages, page), Page{}
		}
		kept := shared(page.Key, term)
		for _, length := range []int{kept, len(term) - kept, len(gaps)} {
			page.Data = binary.AppendUvarint(page.Data, uint64(length))
		}
		page.Key, page.Data = term, append(append(page.Data, term[kept:]...), gaps...)
	}
	return append(pages, page)
}

// compact writes a common term's documents as marks, which are shorter and quicker to read. Their length tells the two apart.
func compact(gaps []byte, documents int) []byte {
	if len(gaps) < runBytes*runsOf(documents) {
		return gaps
	}
	marks := make(Marks, runsOf(documents))
	marks.markGaps(gaps)
	var bits []byte
	for _, run := range marks {
		bits = binary.LittleEndian.AppendUint32(bits, run)
	}
	return bits
}

func runsOf(documents int) int { return (documents + runLength - 1) / runLength }

func shared(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
