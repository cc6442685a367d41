package reconcile

// Unpacking implements statement.Watcher.
func (l *loader) Unpacking() error {
	l.Alive()
	return l.ctx.Err()
}
