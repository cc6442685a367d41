VERSION ?= $(shell git describe --always --dirty 2>/dev/null || echo devel)
GOBIN   := $(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin)
TOOL    := go tool -modfile=tools/go.mod
LINT     = $(shell go tool -modfile=tools/lint/go.mod -n golangci-lint) run --config $(CURDIR)/.golangci.yaml
MODULES := . cmd/sluice-engine bench/dbos examples/standing-order
# Where .ci/run puts the stock Temporal server.
CI_TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sluice-ci/conda/bin
ARCHIVE := sluice-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

# With no paths in the objects, every checkout shares one build cache.
export GOFLAGS := $(shell go env GOFLAGS) -trimpath

.PHONY: build run test bench chaos chaos-bugs lint generate histories install dist clean

build: ## Put both programs in bin/. The first build of the engine takes minutes.
	go build -ldflags '-X github.com/sluice-gateway/sluice/internal/program/cli.version=$(VERSION)' -o bin/sluice ./cmd/sluice
	go build -C cmd/sluice-engine -ldflags '-s -w' -o ../../bin/sluice-engine .

run: build ## Run `sluice up`; ARGS holds its flags.
	bin/sluice up $(ARGS)

TEST = go test -count=1 -timeout 20m -parallel 6 $(TESTFLAGS)
test: build ## e2e/ and chaos/ each need the whole of a small machine, so they run alone.
	go test -C cmd/sluice-engine ./...
	$(TEST) $$(go list ./... | grep -vE '/(e2e|chaos)$$')
	$(TEST) ./e2e
	$(TEST) ./chaos

BENCH ?= SideBySide|Calls|FairShare|HangingRail|Ledger$$|Controls|Surveys|Features
bench: build ## Sluice beside its peers, and its calls. BENCH=. runs every benchmark, and BENCH=Overload one.
	PATH="$$PATH:$(CI_TOOLS)" go test -run '^$$' -bench '$(BENCH)' -timeout 90m -p 1 $(if $(filter file,$(origin BENCH)),./bench,./...)

SEED ?= 1
chaos: build ## The full fault campaign, on PostgreSQL and on the embedded stack.
	go test ./chaos -count=1 -run '^TestChaos' -v -timeout 60m -args -chaos.processes=5000 -chaos.faults=200 -chaos.seed=$(SEED)

chaos-bugs: build ## Show that the campaign catches planted bugs.
	go test ./chaos -count=1 -run '^TestPlanted' -v -timeout 60m -args -chaos.bugs

lint:
	for module in $(MODULES); do (cd $$module && go mod tidy -diff && go vet ./... && $(LINT) ./...) || exit; done
	$(TOOL) buf lint
	$(TOOL) buf format --diff --exit-code
	$(TOOL) workflowcheck ./workflows/...

generate: ## Write gen/ from proto/.
	$(TOOL) buf generate
	$(TOOL) buf generate --template examples/standing-order/buf.gen.yaml

histories: build ## Record the histories that are missing from workflows/testdata.
	SLUICE_RECORD_HISTORIES=1 go test -count=1 -parallel 6 ./e2e

install: build
	mkdir -p '$(GOBIN)'
	install bin/sluice bin/sluice-engine '$(GOBIN)'

dist: build
	rm -rf dist/$(ARCHIVE) && mkdir -p dist/$(ARCHIVE)
	cp -R bin/sluice bin/sluice-engine README.md CHANGELOG.md docs dist/$(ARCHIVE)
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)
	rm -rf dist/$(ARCHIVE)

clean:
	rm -rf bin dist
