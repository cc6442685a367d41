// Package process is what the server and the workflows share: ids, what a kind of process is,
// the table of roles, and the rules by which a decision is judged. It does no I/O.
package process

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

type (
	// Org is a customer, or Platform.
	Org string
	// ID is the caller's name for a process, unique in its org.
	ID string
	// AccountID is unique in its org.
	AccountID string
	// Partner names a rail or another outside party in the config.
	Partner string
	// Reference is Sluice's own name for a process.
	Reference string
)

const (
	// Platform is the org of staff, and of the ledger's own accounts.
	Platform Org = "platform"
	// AllOrgs stands for every org in a List.
	AllOrgs Org = "-"
)

// Key finds a process.
type Key struct {
	Org Org
	ID  ID
	// Hidden processes have ids of their own, or a customer could find one by trying to take its id.
	Hidden bool
}

// KeyOf returns the key of a status.
func KeyOf(s *pb.Status) Key { return Key{Org(s.GetOrg()), ID(s.GetId()), TraitsOf(s).Hidden} }

// AccountKey finds an account.
type AccountKey struct {
	Org Org
	ID  AccountID
}

func (k AccountKey) String() string { return string(k.Org) + "/" + string(k.ID) }

// AccountOf returns the key of an account in a process's org.
func AccountOf(s *pb.Status, id string) AccountKey { return AccountKey{Org(s.GetOrg()), AccountID(id)} }

// ParseAccountKey reads ORG/ACCOUNT.
func ParseAccountKey(text string) (AccountKey, error) {
	org, id, _ := strings.Cut(text, "/")
	if CheckName(org) != nil || CheckName(id) != nil {
		return AccountKey{}, errors.New("must be ORG/ACCOUNT, such as demo/eur")
	}
	return AccountKey{Org(org), AccountID(id)}, nil
}

// ReferenceOf returns the reference of a status.
func ReferenceOf(s *pb.Status) Reference { return Reference(s.GetReference()) }

// Carrier is the batch whose workflow carries a payment. It is empty for a process with a workflow of its own.
func Carrier(s *pb.Status) Reference {
	if s.GetInBatch().GetApart() {
		return ""
	}
	return Reference(s.GetInBatch().GetReference())
}

// WorkflowID names the workflow that now runs the process.
func WorkflowID(s *pb.Status) string {
	id := s.GetOrg() + "/" + s.GetId()
	if KeyOf(s).Hidden {
		id += "/hidden"
	}
	if s.GetRecoveries() > 0 {
		id += fmt.Sprintf("/recovery-%d", s.GetRecoveries())
	}
	return id
}

// ParseWorkflowID is the inverse of WorkflowID.
func ParseWorkflowID(workflowID string) Key {
	org, rest, _ := strings.Cut(workflowID, "/")
	id, rest, _ := strings.Cut(rest, "/")
	return Key{Org(org), ID(id), strings.HasPrefix(rest, "hidden")}
}

var namePattern = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// CheckName checks the id of a process, an org, an account or a partner.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return errors.New(`must be 1 to 64 letters, digits, "_", "." or "-"`)
	}
	if name == "." || name == ".." {
		return errors.New("would be lost in a URL's path")
	}
	return nil
}

// DerivedID names a process that Sluice starts itself. No caller's id has a "~", so none can take it.
func DerivedID(parts ...string) string {
	for i, part := range parts {
		if CheckName(part) != nil {
			parts[i] = fmt.Sprintf("%.16x", sha256.Sum256([]byte(part)))
		}
	}
	return strings.Join(parts, "~")
}

// IsDerived reports whether an id is a DerivedID.
func (id ID) IsDerived() bool { return strings.Contains(string(id), "~") }
