package main

import (
	"database/sql/driver"
	_ "unsafe" // for linkname

	"modernc.org/sqlite"

	"github.com/sluice-gateway/sluice/internal/prepared"
)

// Temporal opens SQLite by the driver's name, and database/sql has no call that replaces a driver.
// Go keeps this map reachable on purpose: see go.dev/issue/67401.
//
//go:linkname drivers database/sql.drivers
var drivers map[string]driver.Driver

// tuneDriver must come before the first file is opened.
func tuneDriver() {
	drivers["sqlite"] = prepared.Driver{Driver: drivers["sqlite"], Brief: true}
	// It is as durable as fsync, which stays in use where the system lacks it.
	_, _ = sqlite.Fdatasync(true)
}
