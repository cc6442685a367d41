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
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > upload.Limit {
		return "", fmt.Errorf("%s is over the limit of %d bytes", name, upload.Limit)
	}
	c.doing.Turn("Uploading bytes", 0, info.Size())
	return upload.Send(c.as(ctx, upload.Role(org)), c, org, c.doing.Reading(file))
}
