VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
PACKAGES  ?= ./...
GOLANGCI_LINT ?= golangci-lint
RELEASE    = CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)"
SHA256     = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

.PHONY: run build generate check-generated test test-cluster test-clients lint bench soak dist clean

# Built first, since `go run` passes no signal on to the program.
run: build
	@go run ./devstores/getpostgres "$${TWINFEED_POSTGRES_URL-}" "$(findstring --postgres-url,$(ARGS))"
	bin/twinfeed dev $(if $(POSTGRES_ONLY),--postgres-only) $(ARGS)

build:
	go build -o bin/twinfeed ./cmd/twinfeed

# sqlc has Postgres check each query against the migrations.
SQLC ?= go run github.com/sqlc-dev/sqlc/cmd/sqlc@v1.31.1
generate:
	go run ./devstores/withstores $(SQLC) generate

check-generated:
	go run ./devstores/withstores $(SQLC) diff

test:
	@go run ./devstores/getpostgres "$${TWINFEED_TEST_POSTGRES_URL-}"
	@(command -v chromium || command -v chromium-browser || command -v google-chrome) >/dev/null || echo "SKIPPED: the browser tests, since Chromium is not on PATH"
	@command -v promtool >/dev/null || echo "SKIPPED: the alert and dashboard tests, since Prometheus is not on PATH"
	$(if $(POSTGRES_ONLY),TWINFEED_TEST_POSTGRES_ONLY=1) go run ./devstores/withstores go test $(if $(RACE),-race) -timeout 30m $(PACKAGES)
	@if command -v npm >/dev/null; then $(MAKE) -s web/node_modules && cd web && npm test; else echo "SKIPPED: the client library's tests, since npm is not on PATH"; fi

test-cluster:
	PATH="$$PATH:/usr/sbin" go test -tags cluster -count=1 -timeout 30m -v ./e2e/cluster

test-clients:
	go run ./devstores/withstores go test -tags clients -count=1 ./e2e/clients

lint: web/node_modules
	$(GOLANGCI_LINT) run ./...
	cd web && npm run lint && npm run typecheck

web/node_modules: web/package-lock.json
	cd web && npm ci --no-audit --no-fund
	touch $@

bench:
	go run ./e2e/bench $(ARGS)

soak:
	go test -tags soak -count=1 -timeout 20m -v ./e2e/faults -run Soak

dist:
	rm -rf dist
	set -e; for platform in $(PLATFORMS); do \
		name=twinfeed-$(VERSION)-$$platform; \
		GOOS=$${platform%-*} GOARCH=$${platform#*-} $(RELEASE) -o dist/$$name/twinfeed ./cmd/twinfeed; \
		cp -R LICENSE README.md docs dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(SHA256) *.tar.gz > SHA256SUMS && cat SHA256SUMS

clean:
	rm -rf bin dist
