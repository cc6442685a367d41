package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/dev/sandbox"
	"github.com/sluice-gateway/sluice/internal/platform/partner"
	"github.com/sluice-gateway/sluice/internal/process"
)

var errNoFileYet = errors.New("the bank's file has not been read yet")

// fileBank is the sandbox's path for the first of its file banks that fits.
func fileBank(fits func(sandbox.Bank) bool) (path string, ok bool) {
	banks := sandbox.Banks("")
	if i := slices.IndexFunc(banks, fits); i >= 0 {
		return "/banks/" + string(banks[i].Name), true
	}
	return "", false
}

func (p *puppeteer) fundByFile(ctx context.Context, bank string) error {
	var receipt sandbox.Receipt
	if err := p.post(ctx, bank+"/incoming", &receipt); err != nil {
		return err
	}
	// Money for an unknown account is the platform's.
	p.org = string(process.Platform)
	return p.show(ctx, func() (*pb.Status, error) {
		newest, err := p.newest(ctx, string(process.AllOrgs), pb.Kind_KIND_PAY_IN)
		for _, s := range newest {
			if s.GetPayIn().GetStatementReference() == receipt.Entry {
				return s, nil
			}
		}
		return nil, errors.Join(err, errNoFileYet)
	})
}

func (p *puppeteer) giveBackByFile(ctx context.Context, payment *pb.Status, path string) error {
	var receipt sandbox.Receipt
	switch err := p.post(ctx, path, &receipt); {
	case partner.IsNotFound(err):
		return fmt.Errorf("%s has not paid %s", payment.GetPayment().GetRail(), payment.GetId())
	case errors.Is(err, partner.StatusError(http.StatusConflict)):
		return sandbox.ErrCannotReturn
	case err != nil:
		return err
	}
	return p.show(ctx, func() (*pb.Status, error) {
		all, err := p.newest(ctx, payment.GetOrg(), pb.Kind_KIND_RETURN)
		all = slices.DeleteFunc(all, func(s *pb.Status) bool { return s.GetReturn().GetPayment() != payment.GetId() })
		if len(all) <= receipt.Returns {
			return nil, errors.Join(err, errNoFileYet)
		}
		return all[len(all)-1-receipt.Returns], nil
	})
}

// newest lists processes, since the id of one that a file starts cannot be foreseen.
func (p *puppeteer) newest(ctx context.Context, org string, kind pb.Kind) ([]*pb.Status, error) {
	res, err := p.List(p.as(ctx, process.Auditor), &pb.ListRequest{Org: org, Kind: kind, PageSize: 500})
	return res.GetStatuses(), err
}
