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
        without-terraform:
          files: ["**/internal/{cluster,ledger,notice,packed,nomad,jobspec,job,reading,rollout,deploy,operate}/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin
              desc: only lifecycle and what stands above it know Terraform
        # Imports point down. Each rule below lists all of the project that a layer may use.
        bottom:
          list-mode: lax
          files: ["**/internal/{cluster,ledger,notice,packed,jobspec}/**", "!$test"]
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: these stand on nothing else
        nomad:
          list-mode: lax
          files: ["**/internal/nomad/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: nomad knows only the connection
        jobs:
          list-mode: lax
          files: ["**/internal/{job,reading,rollout,deploy,operate}/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/reading$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: jobs know nothing of objects or of Terraform
        lifecycle:
          list-mode: lax
          files: ["**/internal/lifecycle/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: lifecycle knows nothing of jobs
        service:
          list-mode: lax
          files: ["**/internal/service/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/jobspec$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/reading$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/rollout$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/deploy$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/operate$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/packed$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: no family imports another, the provider or dev
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: the provider only configures and lists the types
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
