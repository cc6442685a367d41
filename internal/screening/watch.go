package screening

import (
	"context"
	"log/slog"
	"os"
	"time"
)

const pollInterval = time.Second

// stamp changes when either file does.
type stamp [2]struct {
	path           string
	size, modified int64
	mode           os.FileMode
}

func stampOf(dir string) (s stamp) {
	for i, l := range []layout{sdnLayout, altLayout} {
		path, err := l.find(dir)
		if err != nil {
			s[i].path = err.Error()
		} else if info, err := os.Stat(path); err == nil {
			s[i].path, s[i].size, s[i].modified, s[i].mode = path, info.Size(), info.ModTime().UnixNano(), info.Mode()
		}
	}
	return s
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
	last := l.current.Load().edition
	e, err := readEdition(l.dir)
	if stampOf(l.dir) != before {
		return false
	}
	if err == nil {
		err = e.checkAfter(last)
	}
	if err != nil {
		log.Error("new sanctions files refused: the last good list stays in use", "cause", err, "version", last.version())
		return true
	}
	l.install(e)
	log.Info("sanctions list reloaded", "version", e.version(), "entries", len(e.entries.rows), "aliases", len(e.aliases.rows))
	return true
}
