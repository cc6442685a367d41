package names

import "slices"

// table maps keys to positions.
type table struct {
	// filed is sorted, with a key in the upper half of each element.
	filed []uint64
	// starts has where in filed each bucket begins. Keys are hashes, so most buckets have one key or none.
	starts []int32
}

func (t *table) add(position int, keys ...key) {
	for _, k := range keys {
		t.filed = append(t.filed, uint64(k)<<32|uint64(position))
	}
}

// bucket does not fall as the key rises.
func (t *table) bucket(k key) uint64 { return uint64(k) * uint64(len(t.filed)) >> 32 }

func (t *table) seal() {
	slices.Sort(t.filed)
	t.filed = slices.Clone(slices.Compact(t.filed))
	t.starts = make([]int32, len(t.filed)+2)
	for _, element := range t.filed {
		t.starts[t.bucket(key(element>>32))+1]++
	}
	for i := range t.starts[1:] {
		t.starts[i+1] += t.starts[i]
	}
}

// find returns the positions under any of the keys, each once.
func (t *table) find(keys ...key) []int32 {
	var found []int32
	for _, k := range keys {
		b := t.bucket(k)
		for _, element := range t.filed[t.starts[b]:t.starts[b+1]] {
			if key(element>>32) == k {
				found = append(found, int32(uint32(element)))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}
