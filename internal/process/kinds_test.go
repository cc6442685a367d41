package process_test

import _ "github.com/sluice-gateway/sluice/internal/kinds"
