package screening

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"
)

const pollInterval = time.Second

// stamp changes when any file in a folder does.
type stamp string

func stampOf(dir string) stamp {
	files, err := visibleFiles(dir)
	parts := []string{fmt.Sprint(err)}
	for _, file := range files {
		parts = append(parts, file.Name())
		if info, err := os.Stat(filepath.Join(dir, file.Name())); err == nil && !info.IsDir() {
			parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode()))
		}
	}
	return stamp(fingerprint(parts...))
}

// Watch picks up new list files until ctx ends. It logs files that it refuses, and keeps the last good list.
func (l *List) Watch(ctx context.Context, log *slog.Logger) {
	ticker := time.NewTicker(pollInterval)
	defer ticker.Stop()
	judged, previous := l.opened, l.opened
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := stampOf(l.dir)
		if now == previous && now != judged && l.reload(now, log) {
			judged = now
		}
		previous = now
	}
}

// reload reports whether the files held still long enough to be judged.
func (l *List) reload(before stamp, log *slog.Logger) bool {
	last := l.current.Load()
	f := readFolder(l.dir, last.editions)
	if stampOf(l.dir) != before {
		return false
	}
	l.install(f)
	l.LogFaults(log)
	if version := l.State().Version; version != last.state.Version {
		log.Info("sanctions lists reloaded", "version", version)
	}
	return true
}
