package config

import (
	"time"

	"github.com/sluice-gateway/sluice/internal/kinds/watchruns"
	"github.com/sluice-gateway/sluice/internal/process"
)

// Watcher sets up the runs that look at the platform.
type Watcher struct {
	// Every is the period of the schedule. Zero is no schedule.
	Every       time.Duration `yaml:"every"`
	Instruction string        `yaml:"instruction"`
	// AlertURL is a secret, as Slack's are.
	AlertURL Secret `yaml:"alertUrl"`
	// RemindAfter is when a standing problem may alert again.
	RemindAfter time.Duration `yaml:"remindAfter"`
	// ShowNames lets the model see customers' ids, names and memos.
	ShowNames bool  `yaml:"showNames"`
	Model     Model `yaml:"model"`

	process.WatcherLimits `yaml:",inline"`
}

// Model is an OpenAI-compatible endpoint. Without a URL, rules do its work.
type Model struct {
	URL    string `yaml:"url"`
	Name   string `yaml:"name"`
	APIKey Secret `yaml:"apiKey"`
}

func (w Watcher) check(problems *process.Problems) {
	if w.Every != 0 && w.Every < time.Second {
		problems.Add("watcher.every", "must be 1s or more")
	}
	problems.Text("watcher.instruction", w.Instruction, watchruns.MaxInstruction)
	if w.AlertURL != "" {
		checkURL(problems, "watcher.alertUrl", string(w.AlertURL))
	}
	if w.Model != (Model{}) {
		checkURL(problems, "watcher.model.url", w.Model.URL)
		if w.Model.Name == "" {
			problems.Add("watcher.model.name", "is required")
		}
	}
	if w.MaxSteps < 1 || w.MaxSteps > 50 {
		problems.Add("watcher.maxSteps", "must be from 1 to 50")
	}
	if w.MaxTokens < 1 || w.ApproveWithin <= 0 || w.RemindAfter <= 0 {
		problems.Add("watcher", "maxTokens, approveWithin and remindAfter must be greater than zero")
	}
}
