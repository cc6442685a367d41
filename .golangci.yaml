version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - noctx
    - nolintlint
    - revive
    - rowserrcheck
    - sqlclosecheck
    - testifylint
    - thelper
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      # A failed print to the terminal has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    thelper:
      tb:
        name: false
  exclusions:
    rules:
      # Every write is committed before its connection or lock is closed.
      - linters: [errcheck]
        source: 'defer .*\.Close\(\)'
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sluice-gateway/sluice]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
