package console

func settingsPages() pages { return pages{} }
