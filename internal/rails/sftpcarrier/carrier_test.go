package sftpcarrier

import (
	"testing"
	"time"
)

func TestFilesGoBothWays(t *testing.T) {
	for name, flags := range map[string][]string{"OpenSSH": nil, "no extensions": {"-P", "posix-rename,fsync"}} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, flags...)
			s.files.UnreadableAfter = 100 * time.Millisecond
			c := s.carrier()
			s.run(c)
			s.put(s.files.Outbox, "a.xml", "order")
			s.put(s.Config.Inbox, "b.xml", "answer")
			s.awaitFiles(s.Config.Outbox, "order")
			s.awaitFiles(c.path(sentFolder), "order")
			s.awaitFiles(s.files.Outbox)
			s.awaitFiles(s.Config.Inbox)
			s.awaitFiles(s.files.Inbox, "answer")
		})
	}
}
