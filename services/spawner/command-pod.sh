# Runs a command pod: $1 is its unit's folder and $2 its worktree.
# The links are written whole or not at all. The first also makes a second start of the same pod a no-op.
ln -s "$$" "$1/pid" 2>/dev/null || exit 0
# Ctrl-C in the pane ends the command, and is then recorded like any other failure.
trap : INT
# A pane only shows the log. The command has no terminal, so it cannot wait all night on a pager or a prompt.
if [ -t 1 ]; then tail -n +1 -f "$1/output.log" & fi
cd "$2" && sh "$1/command.sh" </dev/null >>"$1/output.log" 2>&1
ln -s "$?" "$1/exit"
kill -s KILL 0
