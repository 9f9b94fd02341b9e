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
          files: ["**/internal/{cluster,ledger,notice,phase,store,record}/**", "**/internal/{job,node,pack}/**"]
          deny:
            - pkg: github.com/hashicorp/terraform-plugin
              desc: only session and what stands above it know Terraform
        # Imports point down. Each rule below lists all of the project that a layer may use.
        bottom:
          list-mode: lax
          files: ["**/internal/{cluster,ledger,notice,phase,tfvalue,job/spec}/**", "!$test"]
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: these stand on nothing else
        store:
          list-mode: lax
          files: ["**/internal/store/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: store knows only the connection
        stored:
          list-mode: lax
          files: ["**/internal/job/stored/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: stored knows only the connection and jobspecs
        diff-and-rollout:
          list-mode: lax
          files: ["**/internal/job/{diff,rollout}/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: these know nothing of the state
        overlay-and-pack:
          list-mode: lax
          files: ["**/internal/{job/overlay,pack}/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: these work on text, and know no cluster
        record:
          list-mode: lax
          files: ["**/internal/record/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/store$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record/packing$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: record holds formats, and decides nothing
        migrate:
          list-mode: lax
          files: ["**/internal/migrate/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/store$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: migrate knows formats, and no resource
        deploy:
          list-mode: lax
          files: ["**/internal/job/deploy/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: jobs know nothing of objects
        node:
          list-mode: lax
          files: ["**/internal/node/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/store$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: nodes know jobs only as Nomad has them
        session:
          list-mode: lax
          files: ["**/internal/{session,tfschema}/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/store$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: session knows no type
        generic:
          list-mode: lax
          files: ["**/internal/generic/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/store$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/session$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: generic knows nothing of jobs
        service:
          list-mode: lax
          files: ["**/internal/service/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/store$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/pack$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/session$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue$
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: no family imports another, the provider or dev
        provider:
          list-mode: lax
          files: ["**/internal/provider/**", "!$test"]
          allow:
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/record$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/migrate$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/session$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue$
            - github.com/terraformprovidernomad/terraform-provider-nomad/internal/service/
          deny:
            - pkg: github.com/terraformprovidernomad/terraform-provider-nomad/internal
              desc: the provider configures, lists the types and wraps the server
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
