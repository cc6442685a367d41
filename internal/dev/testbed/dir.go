package testbed

import (
	"path/filepath"

	"github.com/sluice-gateway/sluice/internal/platform/config"
)

// Dir is the data folder of `sluice up`. Tests read it as a user's script would, without the program's own code.
type Dir string

// ConfigFile is the whole config that the stack last ran with.
func (d Dir) ConfigFile() string { return filepath.Join(string(d), "resolved.yaml") }

// Config reads ConfigFile.
func (d Dir) Config() (config.Config, error) { return config.Load(d.ConfigFile()) }

// Runtime is what `sluice up` writes to runtime.json.
type Runtime struct {
	GRPCAddr, HTTPURL, ConsoleURL, TemporalAddr string
	SandboxURL, CallbackSecret                  string
	MetricsURL, WorkerMetricsURL                string
	WorkerPID, EnginePID                        int
}
