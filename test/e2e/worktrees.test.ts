import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { adding, gate, isAlive, TestFleet } from "../support/fleet.ts";
import { Repository } from "../support/repository.ts";

const AS_SOMEONE =
  "export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@example.test GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.test";

function addSubmodule(fleet) {
  const library = Repository.create(join(fleet.folder, "library"), { "lib.txt": "lib\n" });
  fleet.repository.sh(
    `git -c protocol.file.allow=always submodule add -q "${library.path}" lib; git commit -qm "Add lib"`,
  );
}

/** Every marker that some restored branch holds, anywhere in its history. */
async function restoredMarkers(fleet, target) {
  const { branches } = await fleet.json("restore", target);
  return new Set(fleet.repository.git("log", "-p", "-m", ...branches).match(/KEEP-[\w-]+/g));
}

test("a worktree is runnable, and nothing that made it so enters git", async () => {
  const runnable =
    "test -s .env && test -s .env.local && test -s lib/lib.txt && test -s deps/built && test $FLEET_PORT -gt 0";
  const files = { ".gitignore": ".env\n", "tracked.txt": "as committed\n" };
  const setup = "mkdir -p deps && echo built > deps/built && echo setup >> tracked.txt";
  const fleet = await TestFleet.withShip({ files, check: runnable, flags: ["--copy", ".env*", "--setup", setup] });
  const { repository } = fleet;
  addSubmodule(fleet);
  repository.write({ ".env": "SECRET=1\n", ".env.local": "SECRET=2\n" });
  const line = (id, work) => ({
    id,
    run: `set -e; ${runnable}; echo $FLEET_PORT >> "$SIGNALS/ports"; ${gate("both")}; ${work}`,
  });
  await fleet.start([line("a", ": > .gitignore; echo SECRET= > .env.example"), line("b", "echo b > b.txt")], "--land");
  await fleet.arrives("both", 2);
  fleet.open("both");
  await fleet.wait(0);

  expect(new Set(fleet.signal("ports").split("\n")).size).toBe(2);
  expect(repository.files()).toEqual([".env.example", ".gitignore", ".gitmodules", "b.txt", "lib", "tracked.txt"]);
  expect([repository.read("tracked.txt"), fleet.worktrees()]).toEqual(["as committed\n", []]);
  await fleet.exits(1, "restore", "m");
});

test("a pod that commits a copied file itself is refused, even if it removes it again", async () => {
  const fleet = await TestFleet.withShip({ files: { ".gitignore": ".env\n" }, flags: ["--copy", ".env"] });
  fleet.repository.write({ ".env": "SECRET=1\n" });
  await fleet.start(
    [{ id: "a", run: "git add -f .env; git commit -qm Leak; git rm -q .env; echo a > a.txt" }],
    "--land",
  );
  expect(await fleet.wait(1)).toContain("must never enter git");
});

test("a failing setup fails the line with its output", async () => {
  const fleet = await TestFleet.withShip({ flags: ["--setup", "echo registry is down; false"] });
  await fleet.start([adding("a")]);
  expect(await fleet.wait(1)).toContain("registry is down");
  expect(fleet.worktrees()).toEqual([]);
});

test("no git command in a pod reaches the user's refs, stash or settings", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  repository.sh("git branch keep; echo mine >> README.md; git stash -q");
  const state = () => repository.sh("git for-each-ref refs/heads refs/tags refs/stash; cat .git/config");
  const before = state();
  const run =
    "git diff main --stat || exit 9; git commit -qm Empty --allow-empty; git update-ref refs/heads/main HEAD; git branch -D keep; git tag t; git stash clear; git config user.name Pod; git push origin HEAD:main; git remote | grep . || exit 3";
  await fleet.start([{ id: "a", run }], "--land");
  expect(await fleet.wait(1)).toContain("status 3");
  expect(state()).toBe(before);
});

test("no pod's stash, settings or tags reach another, and each has the user's tags", async () => {
  const fleet = await TestFleet.withShip({ files: { "a.txt": "", "b.txt": "" } });
  const { repository } = fleet;
  const stashing = (id) => ({
    id,
    run: `set -e; git config user.name ${id}; git tag pod-${id}; echo ${id} > ${id}.txt; git stash -q; ${gate(id)}; git stash pop -q`,
  });
  const lines = [stashing("a"), { ...stashing("b"), after: "c" }, { id: "c", run: gate("c") }];
  await fleet.start(
    [...lines, { id: "later", run: "git describe --tags --abbrev=0 origin/main > version.txt", after: ["a", "b"] }],
    "--land",
  );
  for (const name of ["a", "c", "b"]) {
    await fleet.arrives(name);
    if (name === "c") fleet.open("c");
  }
  repository.git("tag", "-a", "-m", "Two", "v2");
  fleet.open("a");
  await fleet.reaches({ a: "landed" });
  expect([repository.read("a.txt"), repository.read("b.txt")]).toEqual(["a\n", ""]);
  fleet.open("b");
  await fleet.wait(0);
  expect([repository.read("version.txt"), repository.git("log", "-1", "--format=%an")]).toEqual(["v2\n", "Test User"]);
});

test("edits inside a submodule or a nested repository are refused, not passed off as done", async () => {
  const fleet = await TestFleet.withShip();
  addSubmodule(fleet);
  await fleet.start(
    [
      { id: "sub", run: "echo KEEP-edit >> lib/lib.txt" },
      { id: "nested", run: "git init -q inner; echo KEEP-inner > inner/file" },
    ],
    "--land",
  );
  const printed = await fleet.wait(1);
  for (const cause of ["lib is a submodule", "inner is a git repository of its own"]) expect(printed).toContain(cause);
  expect(await restoredMarkers(fleet, "m")).toEqual(new Set(["KEEP-edit", "KEEP-inner"]));
});

test("a shallow repository works as it is, and so does one that is moved and renamed in mid-mission", async () => {
  const fleet = new TestFleet();
  Repository.create(join(fleet.folder, "upstream")).commit({ "two.txt": "2\n" });
  new Repository(fleet.folder).sh('git clone -q --depth 1 "file://$PWD/upstream" app');
  fleet.repository = new Repository(join(fleet.folder, "app"));
  await fleet.ok("ship", "board", "--check", "git log");
  await fleet.start([adding("a"), { id: "b", run: "echo KEEP-b > b.txt; false" }]);
  await fleet.wait(1);

  fleet.repository.sh("git branch -m main dev; mv ../app ../moved");
  fleet.repository = new Repository(join(fleet.folder, "moved"));
  expect(await fleet.json("ship", "board", "--trunk", "dev")).toMatchObject({ name: "app", trunk: "dev" });
  await fleet.ok("approve", "m");
  await fleet.reaches({ a: "landed" });
  expect([fleet.repository.items("dev"), await restoredMarkers(fleet, "m")]).toEqual([["a"], new Set(["KEEP-b"])]);
});

test("commits go through the user's hooks and signing, and a pod's own commits land whole", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  repository.write({
    ".git/hooks/commit-msg": '#!/bin/sh\ngrep -q "^feat: " "$1" || { echo "use feat:"; exit 1; }\n',
    "../sign":
      '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; printf -- "-----BEGIN PGP SIGNATURE-----\\nsigned\\n-----END PGP SIGNATURE-----\\n"\n',
  });
  repository.sh(`git config commit.gpgsign true; git config gpg.program "${fleet.folder}/sign"`);
  const own = "for n in 1 2; do echo $n > own-$n; git add .; git commit -qm 'feat: own'; done";
  await fleet.start(
    [
      adding("good", { brief: "feat: add good\n\n# Not a comment" }),
      adding("bad"),
      { id: "own", run: own, after: "good" },
    ],
    "--land",
  );
  expect(await fleet.wait(1)).toContain("use feat:");
  expect(repository.items()).toEqual(["good", "own"]);
  expect(repository.git("log", "-1", "--format=%B", "HEAD^")).toBe("feat: add good\n\n# Not a comment\n\nItem: good\n");
  for (const commit of ["HEAD", "HEAD^", "HEAD^2"]) {
    expect(repository.git("cat-file", "commit", commit)).toContain("gpgsig");
  }
});

test("work of every sort is on a ref before its worktree goes", async () => {
  const fleet = await TestFleet.withShip();
  addSubmodule(fleet);
  const everySort = (place) => `
    echo KEEP-${place}-commit > commit.txt; git add commit.txt; git commit -qm Commit
    git checkout -q --detach; echo KEEP-${place}-detached > detached.txt; git add detached.txt; git commit -qm Detached; git checkout -q -
    echo KEEP-${place}-stash > stashed.txt; git stash -q -u -- stashed.txt
    echo KEEP-${place}-staged > commit.txt; git add commit.txt; echo KEEP-${place}-edit > commit.txt
    echo KEEP-${place}-untracked > "un tracked é.txt"`;
  const run = `set -e; ${AS_SOMEONE}
    ${everySort("top")}
    (cd lib; git checkout -q -b work; ${everySort("submodule")})
    (git init -q nested; cd nested; ${everySort("nested")}; git init -q unborn; echo KEEP-unborn > unborn/file)
    : > "$(git rev-parse --git-path index.lock)"
    ${gate("ready")}`;
  await fleet.start([
    { id: "a", run },
    { id: "b", run: `${gate("later")}; git stash list > "$SIGNALS/stashes"` },
  ]);
  await fleet.arrives("ready");
  await fleet.ok("cancel", "m/a");

  const sorts = ["commit", "detached", "stash", "staged", "edit", "untracked"];
  const expected = ["top", "submodule", "nested"].flatMap((place) => sorts.map((sort) => `KEEP-${place}-${sort}`));
  expect(await restoredMarkers(fleet, "m/a")).toEqual(new Set([...expected, "KEEP-unborn"]));
  expect(fleet.worktrees()).toEqual(["app.m.b.1"]);
  fleet.open("later");
  await fleet.wait(0);
  expect([fleet.signal("stashes"), fleet.repository.status()]).toEqual(["", ""]);
});

test("a retry gets a fresh worktree, and each attempt's work is kept apart", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([{ id: "a", run: 'test ! -e tried && echo "KEEP-$(basename "$PWD" | tr . -)" > tried; false' }]);
  await fleet.wait(1);
  await fleet.ok("retry", "m/a");
  await fleet.wait(1);
  expect(await restoredMarkers(fleet, "m")).toEqual(new Set(["KEEP-app-m-a-1", "KEEP-app-m-a-2"]));
});

test("what cannot be saved keeps its worktree, until the user has dealt with it", async () => {
  const fleet = await TestFleet.withShip();
  await fleet.start([{ id: "a", run: `echo precious > work.txt; rm -rf .git; ${gate("broken")}` }]);
  await fleet.arrives("broken");
  await fleet.ok("skip", "m/a");
  const worktree = join(fleet.home, "worktrees", "app.m.a.1");
  expect(await fleet.wait(3)).toContain(worktree);
  expect(existsSync(join(worktree, "work.txt"))).toBe(true);
  rmSync(worktree, { recursive: true });
  await expect.poll(async () => (await fleet.json("status", "m")).missions[0].state).toBe("done");
});

test.each(["none", "tmux"])("with FLEET_MUX=%s a pod's children end with it, and no stranger does", async (mux) => {
  const fleet = await TestFleet.withShip({ env: { FLEET_MUX: mux } });
  const stranger = execa("sleep", ["600"], { reject: false });
  fleet.children.push(stranger);
  const daemon =
    'node -e \'const c = child_process.spawn("sleep", ["600"], {detached: true, stdio: "ignore"}); c.unref(); console.log(c.pid)\'';
  const children = `exec >> "$SIGNALS/at-children"; env -i sleep 600 & echo $!; (trap "" TERM; exec sleep 600) & echo $!; ${daemon}`;
  await fleet.start([
    { id: "ends", run: children },
    { id: "cancelled", run: `${children}; wait` },
  ]);
  await fleet.arrives("children", 6);
  await fleet.reaches({ ends: "done" });
  await fleet.ok("cancel", "m");
  await fleet.wait(1);
  for (const pid of fleet.arrivals("children")) expect(await isAlive(pid)).toBe(false);
  await fleet.ok("down");
  expect(await isAlive(stranger.pid)).toBe(true);
});

test("a pane shows its pod's output, and hostile text stays text in shells, tmux, git and the terminal", async () => {
  const hostile = "--help $(touch pwned) `touch pwned` #(touch pwned) #{pane_id} fleet.> * '\" é;";
  const fleet = await TestFleet.withShip({
    env: { FLEET_MUX: "tmux" },
    home: `home ${"long ".repeat(25)}#(touch pwned) $x;`,
    folder: "-repo #(touch pwned) é",
  });
  const name = "-- $(touch pwned) é.txt";
  const lines = [
    {
      id: "a",
      brief: `${hostile}\u001b[2J`,
      scope: [name],
      run: `echo on screen; fleet pod post hello; ${gate("pane")}; echo a > './${name}'`,
    },
  ];
  await fleet.ok("run", fleet.planFile({ id: "m", title: `${hostile}\u001b]0;title\u0007`, lines }), "--land");
  await fleet.arrives("pane");

  const screen = () =>
    execa("tmux", ["-S", "run/tmux.sock", "capture-pane", "-p", "-t", "=app/m/a/1:"], { cwd: fleet.home }).then(
      ({ stdout }) => stdout,
    );
  await expect.poll(screen).toContain("on screen\nPosted.");
  expect(await fleet.ok("peek", "m/a")).toContain("on screen");
  fleet.open("pane");
  const printed = `${await fleet.wait(0)}${await fleet.ok("status", "m")}${await fleet.ok("log", "m")}`;

  expect(printed).toContain(hostile);
  expect(printed).not.toContain("\u001b");
  expect(fleet.repository.git("log", "-1", "--format=%s")).toContain(hostile);
  expect(fleet.repository.read(name)).toBe("a\n");
  expect((await execa("find", [fleet.folder, "-name", "pwned"])).stdout).toBe("");
});
