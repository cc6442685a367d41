// Package kinds registers Sluice's own kinds of process. Each has a folder here, and a file in workflows/.
package kinds

import (
	"github.com/sluice-gateway/sluice/internal/kinds/batches"
	"github.com/sluice-gateway/sluice/internal/kinds/cases"
	"github.com/sluice-gateway/sluice/internal/kinds/limits"
	"github.com/sluice-gateway/sluice/internal/kinds/onboardings"
	"github.com/sluice-gateway/sluice/internal/kinds/payins"
	"github.com/sluice-gateway/sluice/internal/kinds/payments"
	"github.com/sluice-gateway/sluice/internal/kinds/reconciliations"
	"github.com/sluice-gateway/sluice/internal/kinds/returns"
	"github.com/sluice-gateway/sluice/internal/kinds/watchruns"
	"github.com/sluice-gateway/sluice/internal/process"
)

func init() {
	process.Register(
		payments.Kind{}, batches.Kind{},
		onboardings.Kind{},
		limits.Kind{},
		cases.Kind{},
		payins.Kind{},
		returns.Kind{},
		reconciliations.Kind{},
		watchruns.Kind{},
	)
}
