#!/bin/sh
# Installs the programs that the tests run and npm does not supply. A missing one fails; no test is skipped.
set -eu
PATH=$PATH:/usr/sbin:/sbin

missing=
command -v tmux >/dev/null || missing="$missing tmux"
if [ "$(uname)" = Linux ]; then
  command -v ip >/dev/null || missing="$missing iproute2"
  command -v ps >/dev/null || missing="$missing procps"
fi
[ -n "$missing" ] || exit 0

echo "The tests need:$missing"
if command -v apt-get >/dev/null; then
  [ "$(id -u)" = 0 ] && sudo= || sudo=sudo
  $sudo apt-get update -qq
  $sudo apt-get install -y -qq $missing
elif command -v brew >/dev/null; then
  brew install $missing
else
  echo "Install that, then run make test again." >&2
  exit 1
fi
