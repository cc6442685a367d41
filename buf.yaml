version: v2
modules:
  - path: proto
  - path: examples/standing-order/proto
lint:
  use:
    - STANDARD
breaking:
  use:
    - FILE
