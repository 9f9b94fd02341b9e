VERSION      ?= 0.1.0
INSTALL_HOME ?= $(HOME)
MIRROR       ?= mirror
PLATFORMS    ?= $(foreach os,linux darwin windows freebsd,$(os)_amd64 $(os)_arm64)
# TESTS selects tests by name. ARGS goes to the command behind a target.
TESTS        ?= .
ARGS         ?=
# A scenario that repeats for each type runs on a few, and the life cycle on every type. TYPES may be "all" or "representatives".
export TYPES ?=

# As in a release. Such a binary also starts sooner, and the tests start thousands.
export CGO_ENABLED ?= $(if $(findstring -race,$(ARGS)),1,0)

TOOL       = go run ./internal/dev/cmd/tools
TESTED     = $(CURDIR)/.tools/terraform-provider-nomad
LONG_TESTS = ./internal/acceptance ./internal/service/node ./internal/service/job ./internal/service/volume
PLATFORM   = $(shell go env GOOS)_$(shell go env GOARCH)

.PHONY: build install mirror demo test test-unit lint fuzz corpus faults bench docs docs-check release-check

build:
	go build -o terraform-provider-nomad .

# Both CLIs look in this folder, each under the name of its own registry. The files are those of a mirror, for equal checksums.
install:
	@set -e; for registry in registry.terraform.io registry.opentofu.org; do \
		dir="$(INSTALL_HOME)/.terraform.d/plugins/$$registry/terraformprovidernomad/nomad/$(VERSION)/$(PLATFORM)"; \
		go build -trimpath -buildvcs=false -ldflags "-s -w -X main.version=$(VERSION)" -o "$$dir/terraform-provider-nomad_v$(VERSION)$(shell go env GOEXE)" .; \
		cp LICENSE "$$dir"; \
		echo "Installed into $$dir"; \
	done

mirror:
	@go run ./internal/dev/cmd/mirror -dir "$(MIRROR)" -version "$(VERSION)" -platforms "$(PLATFORMS)"

demo:
	@go run ./internal/dev/cmd/demo

# Many tests wait for an agent, so more run at once than there are cores. The target lint runs vet.
# The provider is built here, since each package would otherwise link its own.
# The longest packages go first, and those whose tests wait the most: at the end they would leave the cores idle.
test:
	@$(TOOL) nomad $(or $(CLI),terraform)
	go build -buildvcs=false -ldflags "-s -w" -o "$(TESTED)" .
	PROVIDER_BIN="$(or $(PROVIDER_BIN),$(TESTED))" go test -count=1 -p=2 -parallel=10 -vet=off -timeout=45m -run '$(TESTS)' $(ARGS) $(LONG_TESTS) ./...

# The tools are made unfindable, so that a test which needs one fails here.
test-unit:
	NOMAD_BIN=/none TERRAFORM_BIN=/none TOFU_BIN=/none go test -count=1 -run '$(TESTS)' -skip '^TestAcc' $(ARGS) ./...

lint:
	go vet ./...
	GOOS=windows go vet ./...
	GOOS=darwin go vet ./...
	go mod tidy -diff
	linter="$$($(TOOL) golangci-lint)" && "$$linter" run

fuzz:
	go test ./internal/job/spec -run '^$$' -fuzz FuzzQuote -fuzztime 20s
	go test ./internal/job/spec -run '^$$' -fuzz FuzzLoad -fuzztime 2m $(ARGS)
	go test ./internal/job/diff -run '^$$' -fuzz FuzzRead -fuzztime 1m $(ARGS)
	go test ./internal/job/overlay -run '^$$' -fuzz FuzzApply -fuzztime 1m $(ARGS)
	go test ./internal/pack -run '^$$' -fuzz FuzzRender -fuzztime 1m -fuzzminimizetime 20x $(ARGS)

corpus:
	@go run ./internal/dev/cmd/corpus -jobspecs "$(JOBSPECS)" -packs "$(PACKS)"

faults bench docs:
	@go run ./internal/dev/cmd/$@ $(ARGS)

docs-check:
	@go run ./internal/dev/cmd/docs -check

release-check:
	@go run ./internal/dev/cmd/releasecheck $(ARGS)
