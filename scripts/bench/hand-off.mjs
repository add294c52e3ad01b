import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { median } from "./rig.mjs";

// The time from one line's last act to the next line's first, with the landing between. Each line
// touches a file as it starts and as it ends, and the hand-off is read from those files' times.

const CHAIN = 12;

/** The git steps of a hand-off, and nothing else: commit, merge, check, land, and make the next worktree. */
const FLOOR = `
home=$1 floor=$2; shift 2
git clone -q --bare "$home" "$floor/clone"
git clone -q "$home" "$floor/home"
git -C "$floor/clone" worktree add -q --detach "$floor/check" main
trunk=$(git -C "$floor/home" rev-parse main) n=0
for line in "$@"; do
  n=$((n + 1))
  git -C "$floor/clone" worktree add -q -b "line-$n" "$floor/line-$n" "$trunk"
  cd "$floor/line-$n"
  sh -c "$line"
  git add -A
  git commit -qm "Line $n"
  tree=$(git merge-tree --write-tree "$trunk" HEAD)
  trunk=$(git commit-tree -p "$trunk" -p HEAD -m "Merge $n" "$tree")
  git -C "$floor/check" checkout -qf --detach "$trunk"
  git -C "$floor/check" clean -ffdxq
  (cd "$floor/check" && sh -c true)
  git -C "$floor/home" fetch -q "$floor/clone" "$trunk"
  git -C "$floor/home" merge -q --ff-only "$trunk"
done`;

/** Floor and fleet take turns, so that both meet the same machine. `waiting` more lines come after the chain. */
export function measureHandOff({ folder, repository, run, fleet, plan }, { rounds, waiting = 0 }) {
  const gaps = { floor: [], fleet: [] };
  for (let round = 0; round < rounds; round++) {
    const floor = chainIn(join(folder, `floor-${waiting}-${round}`));
    run("sh", "-ec", FLOOR, "sh", repository, floor.folder, ...floor.commands);
    gaps.floor.push(...floor.gaps());

    const id = `chain-${waiting}-${round}`;
    const chain = chainIn(join(folder, id));
    const lines = chain.commands.map((command, index) => ({
      id: `l${index}`,
      run: command,
      after: index > 0 ? [`l${index - 1}`] : [],
    }));
    const last = { id: "last", run: `touch "${chain.folder}/over"; sleep 600`, after: [`l${CHAIN - 1}`] };
    const rest = Array.from({ length: waiting }, (_, index) => ({ id: `w${index}`, run: "true", after: ["last"] }));
    fleet("run", plan(id, [...lines, last, ...rest]), "--land");
    run("sh", "-c", `n=0; until [ -e "$0/over" ] || [ $((n += 1)) -gt 1200 ]; do sleep 0.25; done`, chain.folder);
    fleet("cancel", id);
    gaps.fleet.push(...chain.gaps());
  }
  return { ms: median(gaps.fleet), floorMs: median(gaps.floor) };
}

function chainIn(folder) {
  mkdirSync(folder);
  const at = (name) => statSync(join(folder, name)).mtimeMs;
  const command = (_, index) =>
    `: > "${folder}/start-${index}"; echo "${folder}" > line-${index}.txt; : > "${folder}/end-${index}"`;
  return {
    folder,
    commands: Array.from({ length: CHAIN }, command),
    gaps: () => Array.from({ length: CHAIN - 1 }, (_, index) => at(`start-${index + 1}`) - at(`end-${index}`)),
  };
}
