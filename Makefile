.PHONY: build run lint test bench clean

BIN := node_modules/.bin

build: node_modules/.package-lock.json
	@node scripts/build.mjs

run: build
	@node dist/bin/fleet.cjs demo

lint: node_modules/.package-lock.json
	$(BIN)/biome ci --error-on-warnings .
	$(BIN)/tsc

# The agent tests run a real Claude Code, so they get a network with nothing on it but loopback.
test: build lint test/tools/node_modules/.package-lock.json
	sh scripts/system-tools.sh
	$(BIN)/vitest run --project fleet
	sh scripts/loopback-only.sh $(BIN)/vitest run --project agent

bench: build
	@node scripts/bench/main.mjs

clean:
	rm -rf dist node_modules test/tools/node_modules

%/.package-lock.json:
	cd $(dir $*) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

node_modules/.package-lock.json: package-lock.json
test/tools/node_modules/.package-lock.json: test/tools/package-lock.json
