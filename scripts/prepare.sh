#!/bin/sh
# npm runs this before it packs, and when it installs from git. A global install from git needs two repairs.
set -eu

# It leaves out the build's own tools.
[ -d node_modules/rolldown ] || npm ci --global=false --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
node scripts/build.mjs

# And it links the package's place to this temporary clone, so that the package would go when the clone does.
place=${npm_config_global_prefix:-}/lib/node_modules/fleetmesh
case $(pwd -P) in */_cacache/tmp/git-clone*)
  if [ -L "$place" ] && [ "$(cd "$place" && pwd -P)" = "$(pwd -P)" ]; then rm "$place" && mkdir "$place"; fi
esac
