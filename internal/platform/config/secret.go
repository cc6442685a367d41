package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Secret is written in the file as itself, as env:NAME, or as file:PATH.
type Secret string

// UnmarshalYAML fetches the secret from where the file says.
func (s *Secret) UnmarshalYAML(node *yaml.Node) error {
	var value string
	if err := node.Decode(&value); err != nil {
		return err
	}
	if name, ok := strings.CutPrefix(value, "env:"); ok {
		if value = os.Getenv(name); value == "" {
			return fmt.Errorf("line %d: the environment variable %s is not set", node.Line, name)
		}
	} else if path, ok := strings.CutPrefix(value, "file:"); ok {
		if !filepath.IsAbs(path) {
			return fmt.Errorf("line %d: a secret's file needs an absolute path", node.Line)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return fmt.Errorf("line %d: %w", node.Line, err)
		}
		value = strings.TrimSpace(string(content))
	}
	*s = Secret(value)
	return nil
}
