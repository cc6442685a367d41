package process

import "time"

// The names that a workflow is reached by.
const (
	TaskQueue    = "sluice"
	DecideSignal = "decide"
	// WakeSignal tells a batch that decisions are stored for its items.
	WakeSignal  = "wake"
	StatusQuery = "status"
	// CustomWorkflows begins the names of the workflows of kinds from outside.
	CustomWorkflows = "custom/"
	// PingWorkflow does nothing, to show that a worker is there.
	PingWorkflow = "ping"
	// WatcherQueue is the task queue of watcher runs, and TickWorkflow what their schedule starts.
	WatcherQueue = "sluice-watcher"
	TickWorkflow = "tick"
)

// EngineTimeout bounds each of the server's calls to the engine. So a decision reaches the history
// within this long of being sent, or its sender is told to try again.
const EngineTimeout = 2 * time.Second
