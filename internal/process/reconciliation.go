package process

import (
	"context"
	"regexp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
)

var sha256Hex = regexp.MustCompile(`^[0-9a-f]{64}$`)

var reconciliation = kind{
	field:   "reconciliation",
	hidden:  true,
	starter: byOperators,
	normalise: func(s *pb.Status, problems *Problems) {
		r := s.GetReconciliation()
		inPlatform(s, problems)
		r.Name = problems.Line("reconciliation.name", r.GetName(), MaxMemo)
		if r.File = strings.ToLower(r.GetFile()); !sha256Hex.MatchString(r.GetFile()) {
			problems.Add("reconciliation.file", "must be the SHA-256 that uploading the statement answered")
		}
		checkBankAccounts(problems, "reconciliation.ownAccounts", r.GetOwnAccounts())
		checkBankAccounts(problems, "reconciliation.otherAccounts", r.GetOtherAccounts())
		if r.GetOptions() == nil {
			r.Options = &pb.ReadOptions{}
		}
	},
	admit: func(ctx context.Context, s *pb.Status, desk Desk) error {
		if err := desk.CheckReadOptions(s.GetReconciliation().GetOptions()); err != nil {
			return Invalid("reconciliation.options", "%s", err)
		}
		stored, err := desk.HasFile(ctx, s.GetReconciliation().GetFile())
		if err == nil && !stored {
			err = Invalid("reconciliation.file", "no such file has been uploaded")
		}
		return err
	},
}

func checkBankAccounts(problems *Problems, field string, accounts []string) {
	const most = 100
	if len(accounts) > most {
		problems.Add(field, "has %d accounts, and the limit is %d", len(accounts), most)
		return
	}
	for i, account := range accounts {
		if accounts[i] = problems.Line(field, account, MaxName); accounts[i] == "" {
			problems.Add(field, "has an empty account")
		}
	}
}

func byOperators(*pb.StartRequest) Role { return Operator }

func inPlatform(s *pb.Status, problems *Problems) {
	if Org(s.GetOrg()) != Platform {
		problems.Add("org", "must be %s for a %s", Platform, Word(s.GetKind()))
	}
}
