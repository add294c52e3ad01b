import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { advanceFence } from "../../shared/git/fence.ts";
import { startMover } from "../../shared/git/landing/attempt.ts";
import { recoverAll } from "../../shared/git/landing/recover.ts";
import { findMarked } from "../../shared/system/processes.ts";
import { Repository, scratch } from "../support/repository.ts";

const holder = (generation) => ({ fleet: "f", ship: "app", generation });

/** A checkout on main, and a commit ahead of it that `script` made. */
async function withCandidate(script, files = {}) {
  const folder = scratch();
  const user = Repository.create(join(folder, "user"), {
    "a.txt": "a\n",
    "b.txt": "b\n",
    "gone/c.txt": "c\n",
    ".gitignore": ".env\n",
    ...files,
  });
  const old = user.head();
  user.sh(`git switch -qc side; ${script}; git add -A; git commit -qm Change; git switch -q main`);
  const move = {
    home: user.path,
    trunk: "main",
    old,
    new: user.head("side"),
    fence: await advanceFence(user.path, holder(1)),
    reason: "land",
  };
  const common = join(user.path, ".git");
  const debris = () => readdirSync(common, { recursive: true }).filter((name) => /\.lock$|fleet-landing/.test(name));
  return { folder, user, move, common, debris, land: () => startMover(common, 1).move(move) };
}

test("the checkout comes forward, and keeps staged, unstaged and untracked work", async () => {
  const { user, move, land, debris } = await withCandidate("echo new > a.txt; git rm -q gone/c.txt; echo d > d.txt");
  user.sh("echo staged > b.txt; git add b.txt; echo more >> b.txt; echo mine > mine.txt");
  expect(await land()).toEqual({ moved: true });
  expect(user.head()).toBe(move.new);
  expect([user.read("a.txt"), user.read("b.txt"), user.has("gone")]).toEqual(["new\n", "staged\nmore\n", false]);
  expect(user.status()).toBe("MM b.txt\n?? mine.txt");
  expect(debris()).toEqual([]);
});

test.each([
  ["an edit", "echo new > a.txt", "echo mine > a.txt", "edits to a.txt"],
  ["a staged edit", "echo new > a.txt", "echo mine > a.txt; git add a.txt", "edits to a.txt"],
  ["an untracked file", "echo new > d.txt", "echo mine > d.txt", "overwrite d.txt"],
  ["an ignored file", "echo new > .env; git add -f .env", "echo secret > .env", "overwrite .env"],
  [
    "an ignored file where a folder comes",
    "mkdir .env; echo new > .env/x; git add -f .env",
    "echo secret > .env",
    "overwrite .env",
  ],
  [
    "an ignored file in a folder that goes",
    "git rm -qr gone; echo new > gone",
    "echo secret > gone/.env",
    "overwrite gone/.env",
  ],
  [
    "an ignored file whose name is not UTF-8",
    `f=$(printf 'caf\\351'); echo new > $f; git add $f`,
    `f=$(printf 'caf\\351'); echo $f >> .git/info/exclude; echo mine > $f`,
    "overwrite caf",
  ],
  ["a merge", "echo new > a.txt", "git rev-parse HEAD > .git/MERGE_HEAD", "merge is half done"],
  [
    "a rebase",
    "echo new > a.txt",
    "GIT_SEQUENCE_EDITOR='echo break >>' git rebase -qi --root 2>&1",
    "rebase of main is half done",
  ],
])("%s in the way leaves everything as it was", async (_name, change, obstacle, words) => {
  const { user, move, land, debris } = await withCandidate(change);
  user.sh(obstacle);
  const state = () =>
    user.sh("git status --porcelain --ignored; find . -path ./.git -prune -o -type f -exec cksum {} +");
  const before = state();
  expect(await land()).toEqual({ obstacle: expect.stringContaining(words) });
  expect([user.head("main"), state(), debris()]).toEqual([move.old, before, []]);
});

test("trunk moves when it is checked out in a linked worktree, or nowhere", async () => {
  const linked = await withCandidate("echo new > a.txt");
  linked.user.sh("git switch -qc other; git worktree add -q ../linked main");
  expect(await linked.land()).toEqual({ moved: true });
  expect([linked.user.read("a.txt"), linked.user.read("../linked/a.txt")]).toEqual(["a\n", "new\n"]);

  const { user, move, land } = await withCandidate("echo new > a.txt");
  user.git("switch", "-qc", "other");
  expect(await land()).toEqual({ moved: true });
  expect([user.head("main"), user.head(), user.status()]).toEqual([move.new, move.old, ""]);
});

test("git's fence refuses a stale holder, which can neither land nor take the fence back", async () => {
  const { user, move, land, debris } = await withCandidate("echo new > a.txt");
  await advanceFence(user.path, holder(2));
  expect(await land()).toEqual({ stale: expect.stringContaining("refs/fleet/fence") });
  expect(await advanceFence(user.path, holder(1))).toBeUndefined();
  expect([user.head(), user.read("a.txt"), debris()]).toEqual([move.old, "a\n", []]);
});

test.each(["SIGKILL", "SIGSTOP"])(
  "a landing that gets %s halfway through the files is undone whole",
  async (signal) => {
    const { folder, user, move, land, common, debris } = await withCandidate(
      "echo new > a.txt; git rm -q gone/c.txt; mkdir n; echo n > n/n.txt; echo new > z.slow",
      { "z.slow": "z\n" },
    );
    // A filter that waits holds the landing after it has written the other files.
    user.write({ ".git/info/attributes": "*.slow filter=slow\n", "b.txt": "my edit\n" });
    user.git("config", "filter.slow.smudge", `if mkdir "${folder}/reached" 2>/dev/null; then sleep 600; fi; cat`);
    const landing = land().catch((error) => error);
    await expect.poll(() => existsSync(join(folder, "reached"))).toBe(true);
    expect(user.read("a.txt")).toBe("new\n");

    const mark = `FLEET_LANDING=${join(
      common,
      readdirSync(common).find((name) => name.startsWith("fleet-landing")),
    )}`;
    for (const pid of findMarked(mark)) process.kill(pid, signal);
    if (signal === "SIGSTOP") await recoverAll(common, 2);
    expect((await landing).message).toContain("interrupted");

    expect([user.head(), user.status(), user.has("n"), debris(), findMarked(mark)]).toEqual([
      move.old,
      " M b.txt",
      false,
      [],
      [],
    ]);
    expect(await land()).toEqual({ moved: true });
  },
);

test("no commit of a user who keeps committing undoes a landing", async () => {
  const { folder, user, move, common } = await withCandidate("echo new > a.txt");
  user.write({ "../busy": "" });
  const committing = execa(
    "sh",
    [
      "-c",
      "n=0; while [ -e ../busy ]; do echo x >> b.txt; git commit -qam User; n=$((n + 1)); sleep 0.$((n % 3))$((n % 10)); done",
    ],
    { cwd: user.path, reject: false },
  );
  const landed = [];
  const scratchIndex = `export GIT_INDEX_FILE="${folder}/index"`;
  for (let attempt = 0; landed.length < 15 && attempt < 600; attempt++) {
    const [old, name] = [user.head("main"), `landed-${attempt}`];
    const commit = user.sh(
      `${scratchIndex}; git read-tree ${old}; git update-index --add --cacheinfo 100644,${user.head("main:a.txt")},${name}; git commit-tree -p ${old} -m Land $(git write-tree)`,
    );
    if ((await startMover(common, 1).move({ ...move, old, new: commit })).moved) landed.push(name);
  }
  rmSync(join(folder, "busy"));
  await committing;

  expect(landed).toHaveLength(15);
  expect(
    user
      .files()
      .filter((name) => name.startsWith("landed-"))
      .sort(),
  ).toEqual(landed.toSorted());
  expect(user.git("log", "--diff-filter=D", "--format=%h")).toBe("");
  expect(Number(user.git("rev-list", "--count", "--grep=User", "main"))).toBeGreaterThan(5);
  expect(user.status().replace(/^.M b\.txt$/, "")).toBe("");
});
