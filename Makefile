# sqlite_vtable compiles go-sqlite3's virtual tables; without it, temporary tables stand in.
# The others add FTS5 and functions such as sqrt, which other programs' tables may need.
TAGS := sqlite_vtable,sqlite_fts5,sqlite_math_functions
# SQLite's own options: the virtual table through which large tables are read as pages; no lock around each allocation;
# sorted runs that fit the processor's cache; and 16 MB for each index that a query builds as it runs.
export CGO_CFLAGS := -O2 -g -DSQLITE_ENABLE_DBPAGE_VTAB -DSQLITE_DEFAULT_MEMSTATUS=0 -DSQLITE_SORTER_PMASZ=32 \
	-DSQLITE_DEFAULT_CACHE_SIZE=-16000
# The changelog's latest release, and the commit where there is one.
VERSION ?= $(shell grep -m 1 -x '.. [0-9][0-9.]*' CHANGELOG.md | cut -c 4-)$(addprefix +,$(shell git describe --always --dirty --exclude '*' 2>/dev/null))
PREFIX ?= $(HOME)/.local
PROFILE := cmd/copyinto/cpu.pgo
BUILD := go build -tags $(TAGS) -trimpath -pgo $(PROFILE) -ldflags '-s -w -X main.version=$(VERSION)'
ARCHIVE = copyinto-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build example test race lint bench profile install dist clean

build:
	$(BUILD) -o bin/ ./cmd/copyinto

example: build
	cd testdata/example && ../../bin/copyinto orders.sql

TESTS ?= ./...
test:
	go test -tags $(TAGS) -trimpath $(TESTS)

# Without the tags, so that the build which has no virtual tables is tested too.
race:
	go test -race -short -tags= -timeout 40m $(TESTS)

# The linter's cache holds paths, and its exclusions read the lines there, so checkouts cannot share one.
lint:
	! gofmt -l . | grep .
	go vet -tags $(TAGS) -trimpath ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run

# For example: make bench BENCH='-only numbers -scale 10'
bench: build
	go run ./cmd/bench $(BENCH)

# Renews the profile that guides the compiler, from a short benchmark.
profile:
	dir=$$(mktemp -d) && trap 'rm -rf $$dir' EXIT && \
	go build -tags $(TAGS),profile -trimpath -o $$dir/copyinto ./cmd/copyinto && \
	COPYINTO_PROFILES=$$dir go run ./cmd/bench -copyinto $$dir/copyinto -alone -runs 1 -scale 0.5 -cases 0 && \
	go tool pprof -proto -symbolize=none -output $(PROFILE) $$dir/*.prof

install: build
	mkdir -p $(DESTDIR)$(PREFIX)/bin $(DESTDIR)$(PREFIX)/share/copyinto
	install bin/copyinto $(DESTDIR)$(PREFIX)/bin/
	cp -R docs testdata/example $(DESTDIR)$(PREFIX)/share/copyinto/

dist: build
	rm -rf dist/$(ARCHIVE)
	mkdir -p dist/$(ARCHIVE)
	cp -R bin/copyinto* README.md CHANGELOG.md docs testdata/example dist/$(ARCHIVE)/
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)

clean:
	rm -rf bin dist
