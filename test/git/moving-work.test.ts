import { join } from "node:path";
import { expect, test } from "vitest";
import { syncClone } from "../../shared/git/clone.ts";
import { furnish } from "../../shared/git/furnish.ts";
import { ALL_IS_WORK } from "../../shared/git/staging.ts";
import { commitWork, moveWork } from "../../shared/git/work.ts";
import { addWorktree } from "../../shared/git/worktree.ts";
import { Repository, scratch } from "../support/repository.ts";

test("work that is moved onto a newer trunk keeps trunk's submodule, and moving it twice changes nothing", async () => {
  const folder = scratch();
  const library = Repository.create(join(folder, "library"));
  const user = Repository.create(join(folder, "user"));
  user.sh(`git -c protocol.file.allow=always submodule add -q "${library.path}" lib; git commit -qm "Add lib"`);
  const settings = { home: user.path, trunk: "main", copy: [] };
  const [clone, worktree] = [join(folder, "clone.git"), join(folder, "pod")];
  const source = await syncClone(clone, settings);
  const pod = {
    delivered: "refs/fleet/delivered/m/a/1",
    clone,
    worktree,
    branch: "fleet/m/a/1",
    preserved: "refs/fleet/preserved/m/a/1",
    trunk: "main",
    base: source.commit,
    notWork: ALL_IS_WORK,
    options: {},
  };
  await addWorktree(source, worktree, pod.base, pod.branch, {});
  await furnish(worktree, settings, {});
  const agent = new Repository(worktree);
  agent.write({ "mine.txt": "mine\n" });
  await commitWork(pod, "Add mine", "a", { squash: true });

  library.commit({ "v2.txt": "2\n" });
  user.sh('git -C lib pull -q origin main; git commit -qam "Bump lib"');
  const { commit: trunk } = await syncClone(clone, settings);
  for (const _time of [1, 2]) {
    expect(await moveWork(pod, trunk, "turn")).toMatchObject({ paths: ["mine.txt"], conflicts: [] });
  }
  await furnish(worktree, settings, { holdsWork: true });

  const { base, head } = await commitWork({ ...pod, base: trunk, wasMoved: true }, "Add mine", "a", { squash: true });
  expect([base, agent.git("diff", "--name-only", base, head), agent.read("lib/v2.txt")]).toEqual([
    trunk,
    "mine.txt",
    "2\n",
  ]);
});
