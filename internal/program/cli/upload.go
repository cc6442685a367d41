package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/sluice-gateway/sluice/internal/platform/upload"
	"github.com/sluice-gateway/sluice/internal/process"
)

// upload stores a file for the org, and returns its hash.
func (c *client) upload(ctx context.Context, name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	org := process.Org(c.org)
	if info, err := file.Stat(); err == nil && info.Size() > upload.Limit {
		return "", fmt.Errorf("%s is over the limit of %d bytes", name, upload.Limit)
	}
	return upload.Send(c.as(ctx, upload.Role(org)), c, org, file)
}
