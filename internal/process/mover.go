package process

import pb "github.com/sluice-gateway/sluice/gen/sluice/v1"

// Mover is a Kind that makes ledger entries of its own.
type Mover interface {
	// EntryWords says who and what one of a process's entries was for. The status has been through Show.
	EntryWords(s *pb.Status, e *pb.Entry) EntryWords
}

// EntryWords are what an account's holder reads beside an amount. Any may be empty.
type EntryWords struct {
	Description, Counterparty, CounterpartyAccount string
	// StandIn is set if the process belongs to another org than the account, and the words are for both. It is
	// the id of the process that tells the account's org of the same money.
	StandIn ID
}

// EntryWordsOf is empty for a kind that makes no entries.
func EntryWordsOf(s *pb.Status, e *pb.Entry) EntryWords {
	if kind, ok := KindOf(s).(Mover); ok {
		return kind.EntryWords(s, e)
	}
	return EntryWords{}
}
