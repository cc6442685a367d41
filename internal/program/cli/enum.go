package cli

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/sluice-gateway/sluice/internal/process"
)

type protoEnum interface {
	~int32
	fmt.Stringer
	Descriptor() protoreflect.EnumDescriptor
}

// enumFlag takes an enum value as a word, such as "approval", or in full, such as "WAIT_APPROVAL".
type enumFlag[E protoEnum] struct{ value *E }

func enum[E protoEnum](value *E) enumFlag[E] { return enumFlag[E]{value} }

func (f enumFlag[E]) Type() string { return "name" }

func (f enumFlag[E]) String() string {
	if *f.value == 0 {
		return ""
	}
	return flagWord(*f.value)
}

func (f enumFlag[E]) Set(text string) error {
	for _, value := range f.values() {
		if strings.EqualFold(text, value.String()) || strings.EqualFold(strings.ReplaceAll(text, "_", "-"), flagWord(value)) {
			*f.value = value
			return nil
		}
	}
	return fmt.Errorf("must be one of %s", f.words())
}

func (f enumFlag[E]) values() (all []E) {
	described := (*f.value).Descriptor().Values()
	for i := 1; i < described.Len(); i++ {
		all = append(all, E(described.Get(i).Number()))
	}
	return all
}

func (f enumFlag[E]) words() string { return joinWords(f.values(), ", ") }

func flagWord(value fmt.Stringer) string { return strings.ReplaceAll(process.Word(value), " ", "-") }

func joinWords[E fmt.Stringer](values []E, separator string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = flagWord(value)
	}
	return strings.Join(words, separator)
}
