package search

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/sluice-gateway/sluice/internal/process"
)

// Marks are some documents of a segment: a word for each run, and in it a bit for each document.
type Marks []uint32

// All marks every document of a segment.
func All(documents int) Marks { return slices.Repeat(Marks{math.MaxUint32}, runsOf(documents)) }

// Add marks the documents for which a page has a term that meets a clause.
func (m Marks) Add(page Page, c Clause) error {
	if page.Key >= FencesKey {
		return nil
	}
	var term []byte
	for data := page.Data; len(data) > 0; {
		var lengths [3]uint64
		for i := range lengths {
			length, size := binary.Uvarint(data)
			if size <= 0 || length > uint64(len(page.Data)) {
				return ErrDamaged
			}
			lengths[i], data = length, data[size:]
		}
		kept, added, gaps := int(lengths[0]), int(lengths[1]), int(lengths[2])
		if kept > len(term) || added+gaps > len(data) {
			return ErrDamaged
		}
		if term = append(term[:kept], data[:added]...); string(term) > c.High {
			break
		}
		if string(term) >= c.Low && !m.mark(data[added:added+gaps]) {
			return ErrDamaged
		}
		data = data[added+gaps:]
	}
	return nil
}

func (m Marks) mark(documents []byte) (sound bool) {
	if len(documents) != runBytes*len(m) {
		return m.markGaps(documents)
	}
	for i := range m {
		m[i] |= binary.LittleEndian.Uint32(documents[runBytes*i:])
	}
	return true
}

func (m Marks) markGaps(gaps []byte) (sound bool) {
	for number := uint64(0); len(gaps) > 0; {
		gap, size := binary.Uvarint(gaps)
		if number += gap; size <= 0 || number/runLength >= uint64(len(m)) {
			return false
		}
		m[number/runLength] |= 1 << (number % runLength)
		gaps = gaps[size:]
	}
	return true
}

// Keep unmarks what other lacks, and reports whether anything is left.
func (m Marks) Keep(other Marks) (left bool) {
	for i := range m {
		m[i] &= other[i]
		left = left || m[i] != 0
	}
	return left
}

// Run is one with marked documents.
type Run struct {
	Key            string
	Newest, Oldest process.Position
	marked         uint32
}

// Runs lists those with a mark, given the segment's fences.
func (m Marks) Runs(fences Page) (runs []Run, err error) {
	positions := strings.Split(string(fences.Data), " ")
	if len(positions) != 2*len(m) {
		return nil, ErrDamaged
	}
	for i, marked := range m {
		if marked != 0 {
			runs = append(runs, Run{RunKey(i), process.Position(positions[2*i]), process.Position(positions[2*i+1]), marked})
		}
	}
	return runs, nil
}

// Hits reads the marked documents from the run's page.
func (r Run) Hits(page Page) (hits []Hit) {
	for i, d := range ReadLines(string(page.Data)) {
		if r.marked>>i&1 != 0 {
			hits = append(hits, d.Hit)
		}
	}
	return hits
}
