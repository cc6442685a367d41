package auth

import (
	"fmt"
	"maps"
	"slices"
)

// oneOrg reads an org claim. Keycloak gives a list of aliases, or a map from each alias to its attributes.
func oneOrg(name string, value any) (string, error) {
	var orgs []any
	switch value := value.(type) {
	case nil:
		return "", fmt.Errorf("it has no claim %q to name its org", name)
	case []any:
		orgs = value
	case map[string]any:
		for _, alias := range slices.Sorted(maps.Keys(value)) {
			orgs = append(orgs, alias)
		}
	default:
		orgs = []any{value}
	}
	switch {
	case len(orgs) > 1:
		return "", fmt.Errorf("its claim %q names %d orgs, and a token acts for one: sign in to one of them", name, len(orgs))
	case len(orgs) == 0 || orgs[0] == "":
		return "", fmt.Errorf("its claim %q names no org", name)
	}
	org, ok := orgs[0].(string)
	if !ok {
		return "", fmt.Errorf("its claim %q must be an org's name, a list of one, or a map with one as its key", name)
	}
	return org, nil
}
