package cli

import (
	"errors"
	"fmt"
	"strings"
)

// pairs is a flag that takes KEY=VALUE, once for each key. Unlike pflag's own, it leaves a value's commas and quotes alone.
type pairs map[string]string

func (*pairs) String() string { return "" }
func (*pairs) Type() string   { return "KEY=VALUE" }

func (p *pairs) Set(typed string) error {
	key, value, ok := strings.Cut(typed, "=")
	if !ok {
		return errors.New("must be KEY=VALUE")
	}
	if _, again := (*p)[key]; again {
		return fmt.Errorf("the key %q is given more than once", key)
	}
	if *p == nil {
		*p = pairs{}
	}
	(*p)[key] = value
	return nil
}
