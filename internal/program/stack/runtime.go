package stack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Runtime is the content of runtime.json, which exists while the stack is up.
type Runtime struct {
	GRPCAddr   string `json:"grpcAddr"`
	HTTPURL    string `json:"httpUrl"`
	ConsoleURL string `json:"consoleUrl"`
	// SandboxURL and CallbackSecret are empty when the config has a real rail.
	SandboxURL     string `json:"sandboxUrl"`
	TemporalAddr   string `json:"temporalAddr"`
	CallbackSecret string `json:"callbackSecret"`
	WorkerPID      int    `json:"workerPid"`
	EnginePID      int    `json:"enginePid"`
	// FileBanks says that the sandbox's file banks carry euros and dollars.
	FileBanks bool `json:"fileBanks"`
	// MetricsURL is the server's, and WorkerMetricsURL the worker's.
	MetricsURL       string `json:"metricsUrl"`
	WorkerMetricsURL string `json:"workerMetricsUrl"`
}

const runtimeFile = "runtime.json"

// Runtime reads runtime.json.
func (d Dir) Runtime() (r Runtime, err error) {
	if err = d.readJSON(runtimeFile, &r); errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("no `sluice up` is running in %s: start it, or give its --data-dir", d)
	}
	return r, err
}

func (s *stack) runtimeNow() Runtime {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runtime
}

// update changes the runtime, and keeps runtime.json current while it is published.
func (s *stack) update(change func(*Runtime)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(&s.runtime); !s.published {
		return nil
	}
	return s.dir.writeJSON(runtimeFile, s.runtime)
}

func (s *stack) unpublish() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.published = false
	if err := os.Remove(s.dir.file(runtimeFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
