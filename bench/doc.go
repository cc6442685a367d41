// Package bench measures the built programs, alone and beside their peers. See docs/performance.md.
package bench
