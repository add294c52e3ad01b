#!/bin/sh
# npm runs this before it packs, and when it installs from git. For a global install it leaves the build's
# own tools out, so they are fetched here.
set -eu
[ -d node_modules/rolldown ] || npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
node scripts/build.mjs
