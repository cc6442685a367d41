package names

// innerIndex is what finding a name inside a text needs beyond the Index.
type innerIndex struct{ *Index }

func newInnerIndex(x *Index) *innerIndex { return &innerIndex{x} }
