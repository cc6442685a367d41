package process

import pb "github.com/sluice-gateway/sluice/gen/sluice/v1"

// Sought is what a search finds a process by, besides its id, reference and metadata.
type Sought struct {
	// Texts are names, memos and bank accounts.
	Texts []string
	// Accounts are ids of the org's own. An empty one is passed over.
	Accounts []string
	Amount   *pb.Money
}
