package doctor

import (
	"context"
	"fmt"

	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/filerail"
)

// files finds the files that cannot be delivered, and the open payments that were left out of theirs.
func (e *examination) files(ctx context.Context) error {
	faults, err := filerail.Faults(ctx, e.db)
	told := map[string]bool{}
	for _, f := range faults {
		record, unreadable := e.db.RecordByReference(ctx, f.Reference)
		if unreadable != nil || process.Ended(record.Status) || told[f.File] {
			continue
		}
		where := fmt.Sprintf("it is in no file for %s", f.Partner)
		if f.File != "" {
			told[f.File], where = true, fmt.Sprintf("its file %s for %s cannot be delivered", f.File, f.Partner)
		}
		e.found(Undelivered, record.GetOrg()+"/"+record.GetId(), f.Reference, "%s: %s", where, f.Cause)
	}
	return err
}
