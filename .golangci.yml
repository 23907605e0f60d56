version: "2"

run:
  build-tags: [gocv_specific_modules, gocv_videoio]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
