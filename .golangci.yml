version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forcetypeassert
    - gocritic
    - misspell
    - nolintlint
    - predeclared
    - revive
    - thelper
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        everywhere:
          deny:
            - pkg: github.com/hashicorp/terraform-plugin-sdk
              desc: use terraform-plugin-framework
        below-the-provider:
          files: ["**/internal/cluster/**", "**/internal/jobspec/**", "**/internal/job/**", "**/internal/rollout/**", "**/internal/deploy/**", "**/internal/object/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin
              desc: only internal/provider knows Terraform
    staticcheck:
      # Many errors begin with the name Nomad.
      checks: [all, -ST1005]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
