package reconciliations

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
	"github.com/sluice-gateway/sluice/internal/rails/statement"
)

func TestTheFormHasEveryWayToReadAFile(t *testing.T) {
	t.Parallel()
	options := (&pb.ReadOptions{}).ProtoReflect().Descriptor().Fields()
	for i := range options.Len() {
		path := "reconciliation.options." + options.Get(i).JSONName()
		assert.True(t, slices.ContainsFunc(fields, func(f process.Field) bool { return f.Path == path }), path)
	}
	err := statement.Options{Columns: map[string]string{"other": ""}}.Check()
	assert.Regexp(t, "none of "+strings.Join(columnRoles, ", ")+"$", err)
}
