package store_test

import (
	"testing"

	"github.com/sluice-gateway/sluice/internal/platform/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }
