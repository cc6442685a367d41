package temporalclient

import (
	"context"
	"errors"
	"fmt"

	"go.temporal.io/api/serviceerror"
	api "go.temporal.io/api/workflowservice/v1"

	"github.com/sluice-gateway/sluice/internal/platform/store"
)

// Bind ties a database to the namespace that first runs it, and refuses any other. In another, every
// open process would seem to have lost its workflow.
func (e *Client) Bind(ctx context.Context, db *store.DB) error {
	res, err := call(ctx, e.SDK.WorkflowService().DescribeNamespace, &api.DescribeNamespaceRequest{Namespace: e.namespace})
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		return fmt.Errorf("there is no namespace %q in Temporal", e.namespace)
	} else if err != nil {
		return translate(err)
	}
	id := res.GetNamespaceInfo().GetId()
	bound, err := db.BindNamespace(ctx, id, id == e.adopt)
	if err == nil && bound != id {
		err = fmt.Errorf("%w: this one, %q, has the id %s. Only if the old one is lost for good, set temporal.adopt to that id",
			errOtherNamespace, e.namespace, id)
	}
	return err
}

var errOtherNamespace = errors.New("the database's processes run in another Temporal namespace")
