package worker

import (
	"github.com/sluice-gateway/sluice/internal/platform/config"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/reconcile"
)

func banksOf(c config.Config) reconcile.Banks {
	banks := reconcile.Banks{Debtors: map[process.Partner]reconcile.Account{}, Carriers: c.Banks()}
	for name, p := range c.Partners {
		if p.Files != nil {
			banks.Debtors[name] = reconcile.AccountOf(p.Files.Debtor.Account())
		}
	}
	return banks
}
