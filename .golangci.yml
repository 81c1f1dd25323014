version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  disable: [govet] # go vet runs by itself
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  settings:
    testifylint:
      disable:
        - float-compare # scores must match exactly
        - require-error
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
