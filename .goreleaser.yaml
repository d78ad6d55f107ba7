version: 2
builds:
  - main: ./cmd/gcprof
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [README.md, CHANGELOG.md, docs/*, {src: internal/report/html/thirdparty/LICENSE-*, dst: licenses, strip_parent: true}]
# The project has no public address to publish to.
release:
  disable: true
changelog:
  disable: true
