package names

// Find returns the matches of a name field, in the order of the list: those of the whole text, and the listed names inside it.
func (x *Index) Find(text string) []Match { return x.Search(text) }

// FindInProse is Find for a memo, a remittance text or an address.
func (x *Index) FindInProse(text string) []Match { return x.Search(text) }
