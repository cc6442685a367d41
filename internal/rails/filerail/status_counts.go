package filerail

import (
	"strconv"
	"strings"
)

// statusCount is one NbOfTxsPerSts.
type statusCount struct {
	Number string `xml:"DtldNbOfTxs"`
	Status string `xml:"DtldSts"`
}

// counts are a level's own figures for its transfers. They are all zero if it gives none by status.
type counts struct{ all, rejected, settled int }

func countsOf(original string, perStatus []statusCount) (c counts) {
	number := func(text string) int {
		n, _ := strconv.ParseUint(strings.TrimSpace(text), 10, 31) // what is no number counts nothing
		return int(n)
	}
	for _, count := range perStatus {
		c.add(strings.ToUpper(strings.TrimSpace(count.Status)), number(count.Number))
	}
	if len(perStatus) > 0 {
		c.all = max(c.all, number(original))
	}
	return c
}

func (c *counts) add(status string, n int) {
	switch c.all += n; {
	case status == rejected:
		c.rejected += n
	case isSettled(status):
		c.settled += n
	}
}

// against is how many would be wronged if a status were taken for all.
func (c counts) against(status string) int {
	switch {
	case status == rejected:
		return c.all - c.rejected
	case isSettled(status):
		return c.all - c.settled
	default:
		return c.rejected
	}
}

// countsUnnamed reports whether a level counts more exceptions to its status than the levels within it name.
func (l *level) countsUnnamed(status string, inner []*level) bool {
	var named counts
	for _, in := range inner {
		switch {
		case in.status == "":
		case !in.isBlock:
			named.add(in.status, 1)
		case len(in.transactions) == 0 || isFinal(in.status):
			// It speaks for transfers that it does not list, which may be all of them.
			named.add(in.status, l.counts.all)
		}
	}
	return l.counts.against(status) > named.against(status)
}
