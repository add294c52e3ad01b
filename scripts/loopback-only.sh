#!/bin/sh
# Runs a command in a network namespace that has only loopback, where the system lets one be made.
set -eu

[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
if unshare $flags true 2>/dev/null; then
  exec unshare $flags sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"' sh "$@"
fi
echo "No network namespace can be made here. The agent still has only dummy keys and a loopback model." >&2
exec "$@"
