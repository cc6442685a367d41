package reconciliations

import (
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

const fromInbox = "statement"

// IsFromInbox reports whether no person asked for a reconciliation.
func IsFromInbox(s *pb.Status) bool { return strings.HasPrefix(s.GetId(), fromInbox+"~") }

// FromInbox returns the first status of the reconciliation of a statement that a bank has sent. Its id is made of
// the file's SHA-256, so the same file is reconciled once. Naming the bank's account keeps an unknown one from passing as ours.
func FromInbox(partner process.Partner, account, file, name string) *pb.Status {
	const digits = 24
	return process.Begin(&pb.Status{
		Org: string(process.Platform), Id: process.DerivedID(fromInbox, string(partner), file[:digits]),
		Kind: pb.Kind_KIND_RECONCILIATION, StartedBy: string(partner),
		Process: &pb.Status_Reconciliation{Reconciliation: &pb.Reconciliation{
			File: file, Name: process.Tidy(name, process.MaxMemo), OwnAccounts: []string{account}, Options: &pb.ReadOptions{},
		}},
	})
}
