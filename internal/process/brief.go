package process

import pb "github.com/sluice-gateway/sluice/gen/sluice/v1"

// Briefer is a Kind with more than its summary to say in a list.
type Briefer interface {
	Brief(s *pb.Status) Brief
}

// Brief is what someone should know of a process before deciding it without opening it.
type Brief struct {
	Memo string
	// Warnings are whole sentences.
	Warnings []string
}

// BriefOf is empty for a kind whose summary says all.
func BriefOf(s *pb.Status) Brief {
	if kind, ok := KindOf(s).(Briefer); ok {
		return kind.Brief(s)
	}
	return Brief{}
}
