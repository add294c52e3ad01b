.PHONY: build install run lint test bench clean

BIN := node_modules/.bin
INSTALL := npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

build: node_modules/.package-lock.json
	@node scripts/build.mjs

# A copy, not a link, so that it outlives this folder.
install: build
	npm install --global --install-links --ignore-scripts --no-audit --no-fund --loglevel=error .

run: build
	@node dist/bin/fleet.cjs demo
	@command -v fleet >/dev/null || printf '\nTo put fleet on your PATH first: make install\n'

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

node_modules/.package-lock.json: package-lock.json
	$(INSTALL)

test/tools/node_modules/.package-lock.json: test/tools/package-lock.json
	cd test/tools && $(INSTALL)
