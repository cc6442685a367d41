package doctor

import "context"

// lists repeats what the workers say of their sanctions folders.
func (e *examination) lists(ctx context.Context) error {
	reports, err := e.db.FolderReports(ctx)
	for _, r := range reports {
		for check, causes := range map[Check]map[string]string{StaleList: r.Stale, ListFile: r.Faults} {
			for subject, cause := range causes {
				e.found(check, subject, "", "%s (worker on %s)", cause, r.Worker)
			}
		}
	}
	return err
}
