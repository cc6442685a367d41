// Package chaos is the fault campaign: it runs mixed processes through the built programs while it breaks
// them, and then checks Sluice against the partners' own books. See docs/chaos.md.
package chaos
