PREFIX ?= /usr/local
VERSION := $(shell scripts/version.sh)

# Without these tags GoCV needs OpenCV modules that Debian 12 lacks.
TAGS := gocv_specific_modules,gocv_videoio
LDFLAGS := -s -w -X github.com/kinesix/kinesix/internal/app/cli.Version=$(VERSION)
PURE := ./cmd/reduce ./configs ./feed ./filters/... ./picture ./pipeline ./saliency
GOLANGCI := .tools/golangci-lint-v2.15.0
# The messages of the vector code, which every other path must match.
REFERENCE := $(CURDIR)/.tools/reference.jsonl

# Property tests draw the same cases every time. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

.PHONY: help build demo test bench install uninstall dist lint race reference purego arm64 cross tools generated clean

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 12

build: ## put ingest, reduce and gabor in bin/
	@scripts/setup.sh build
	go build -tags $(TAGS) -ldflags '$(LDFLAGS)' -o bin/ ./cmd/ingest ./cmd/gabor
	CGO_ENABLED=0 go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/reduce

# Taken unexpanded, so that any file name stays a file name.
unexport CLIP
demo: export KINESIX_CLIP := $(value CLIP)
demo: build ## run the main job on a rendered clip, or on CLIP=path
	@TAGS=$(TAGS) scripts/demo.sh "$$KINESIX_CLIP"

test: ## run the tests; lint runs go vet
	@scripts/setup.sh build test
	go test -vet=off -tags $(TAGS) ./...

bench: ## time each stage and the whole commands; BENCH=regexp picks some
	@scripts/setup.sh build test bench
	go test -tags $(TAGS) -p 1 -run '^$$' -bench '$(or $(value BENCH),.)' -timeout 60m ./saliency ./bench ./cmd/ingest

install: build ## install under PREFIX
	scripts/install.sh install "$(DESTDIR)" "$(PREFIX)"

uninstall: ## remove what install put under PREFIX
	scripts/install.sh uninstall "$(DESTDIR)" "$(PREFIX)"

dist: build ## make a .deb in dist/
	@scripts/setup.sh dist
	scripts/deb.sh $(VERSION)

lint: $(GOLANGCI) ## run the linters and the type checkers
	@scripts/setup.sh build lint
	$(GOLANGCI) run ./...
	cd internal/kernel/vec/gen && $(CURDIR)/$(GOLANGCI) run ./...
	go vet -tags $(TAGS) ./...
	go mod tidy -diff
	shellcheck .ci/run $$(git ls-files '*.sh')
	flake8 --max-line-length 120 $$(git ls-files '*.py')
	mypy --strict --ignore-missing-imports --cache-dir /dev/null $$(git ls-files '*.py')
	tsc --noEmit --allowJs --checkJs --strict --target es2022 --module es2022 --lib es2022,dom,dom.iterable $$(git ls-files '*.js')

# The detector sees only the test's own process, and makes arithmetic ten times slower.
CONCURRENT := ./feed ./pipeline ./internal/bus/... ./cmd/ingest/internal/... ./cmd/reduce/internal/... ./video \
	./filters ./filters/gabor ./filters/ica ./recognition
race: ## run the shorter tests of the concurrent packages under the race detector
	go test -race -short -vet=off -tags $(TAGS) $(CONCURRENT)

purego: export KINESIX_REFERENCE := $(REFERENCE)
purego: reference ## build the kernels without assembly, and check that plain Go gives the same messages
	go test -tags purego ./internal/kernel/vec ./internal/kernel/plane
	GODEBUG=cpu.avx2=off go test -count 1 -tags $(TAGS) -run EveryProcessor ./pipeline
	GODEBUG=cpu.avx2=off go test -count 1 -short -vet=off -tags $(TAGS) ./filters/ica

reference:
	mkdir -p .tools && rm -f "$(REFERENCE)"
	KINESIX_REFERENCE="$(REFERENCE)" go test -count 1 -tags $(TAGS) -run EveryProcessor ./pipeline

# Emulation is about fifty times slower. Since the messages must match the native ones,
# it leaves out the long tests of the model's behaviour.
EMULATED := GOARCH=arm64 CGO_ENABLED=0 go test -short -vet=off -exec qemu-aarch64
arm64: export KINESIX_REFERENCE := $(REFERENCE)
arm64: reference ## test the kernels, the model and the pipeline for arm64, under emulation
	@scripts/setup.sh arm64
	$(EMULATED) ./internal/kernel/vec ./internal/kernel/plane
	$(EMULATED) -run 'Shrink|Mirroring|Direction|Velocity|Still|Cut|Regions|Masked|AnySize|Sane|Example' ./saliency
	$(EMULATED) -count 1 -skip 'TheCap|AllocateNothing' ./pipeline

cross: ## put reduce for other systems in dist/, and build the pure Go packages for arm64
	for os in linux darwin windows; do for arch in amd64 arm64; do \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -ldflags '$(LDFLAGS)' -o dist/$$os-$$arch/ ./cmd/reduce || exit; \
	done; done
	CGO_ENABLED=0 GOARCH=arm64 go build $(PURE)

generated: ## check that the generated assembly is current
	go generate ./internal/kernel/vec
	git diff --exit-code -- internal/kernel/vec/kernels_*

tools: $(GOLANGCI) ## build the linter

clean: ## remove what was built
	rm -rf bin build dist .tools python/*.egg-info

$(GOLANGCI):
	GOBIN="$(CURDIR)/.tools" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(lastword $(subst -, ,$@))
	mv .tools/golangci-lint $@
