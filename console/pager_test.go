package console

import (
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPagerRetracesItsStepsWithinABound(t *testing.T) {
	t.Parallel()
	at := func(address, next string) pager {
		u, err := url.Parse(address)
		require.NoError(t, err)
		return pagerAt(u.Path, u.Query(), next)
	}
	const first = "/list?text=a+%26+b"
	assert.Equal(t, pager{}, at(first, ""))

	walk := []string{first}
	for i := range maxPagesBack {
		walk = append(walk, at(walk[i], strconv.Itoa(100+i)).Next)
		assert.Equal(t, walk[i], at(walk[i+1], "").Previous)
	}
	assert.Equal(t, pager{Previous: first}, at(walk[1], ""))

	far := at(walk[maxPagesBack], "998").Next
	assert.Len(t, at(far, "999").Next, len(far))
	for range maxPagesBack {
		far = at(far, "").Previous
	}
	assert.Equal(t, pager{First: first}, at(far, ""))
}
