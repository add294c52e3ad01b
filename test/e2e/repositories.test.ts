import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { adding, gate, TestFleet } from "../support/fleet.ts";
import { Repository } from "../support/repository.ts";

// Repositories, pods and checks that use git in ways that are legal and awkward.

test("a check meets what a fresh clone would have, whatever the last check did", async () => {
  const check = "./test.sh && git tag only-once && git sparse-checkout set src";
  const files = { "test.sh": "#!/bin/sh\n! grep -rq BAD docs src\n", "docs/a": "", "src/a": "" };
  const fleet = await TestFleet.withShip({ files, check });
  const after = (id, run) => ({ id, run, after: "second" });
  const lines = [
    adding("first"),
    adding("second", { after: "first" }),
    after("hidden", "echo BAD > docs/a"),
    after("crlf", "echo '* text eol=crlf' > .gitattributes"),
  ];
  await fleet.start(lines, "--land");
  await fleet.wait(1);
  expect(await fleet.states()).toEqual({ first: "landed", second: "landed", hidden: "failed", crlf: "failed" });
});

test("work that is half merged, off its base, or hides a revert in a merge does not land", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  repository.commit({ "second.txt": "2\n" });
  const diverge =
    "git checkout -qb side; echo side > README.md; git commit -qam Side; git checkout -q -; echo own > README.md; git commit -qam Own";
  const meddle = `cd "${repository.path}"; echo $$ > fix-$$; git add .; git commit -qm Fix`;
  await fleet.start(
    [
      { id: "merge", run: `${diverge}; git merge side; true` },
      { id: "rebase", run: `${diverge}; git rebase side; true` },
      { id: "pick", run: `${diverge}; git cherry-pick -n side; true` },
      { id: "older", run: "git checkout -q HEAD^; echo a > a.txt" },
      {
        id: "ours",
        run: `(${meddle}); echo a > a.txt; git add .; git commit -qm A; git pull -q --no-rebase -s ours "${repository.path}" main`,
      },
    ],
    "--land",
  );
  await fleet.wait(1);
  expect(Object.values(await fleet.lines()).map(({ reason }) => reason)).toEqual(
    [
      "merge is half done",
      "rebase is half done",
      "unresolved conflicts in README.md",
      "no longer builds on",
      "no longer forks",
    ].map((words) => expect.stringContaining(words)),
  );
  expect([repository.items(), repository.read("README.md")]).toEqual([[], "# Example\n"]);
});

test("committed attributes decide a merge, and an old CRLF file is nobody's work", async () => {
  const fleet = await TestFleet.withShip({ files: { "old.txt": "old\r\n", "docs/log": "start\n" } });
  fleet.repository.commit({ ".gitattributes": "*.txt text\n", "docs/.gitattributes": "log merge=union\n" });
  await fleet.start(
    ["a", "b"].map((id) => ({ id, run: `${gate("both")}; echo ${id} >> docs/log` })),
    "--land",
  );
  await fleet.arrives("both", 2);
  fleet.open("both");
  await fleet.wait(0);
  expect([fleet.repository.read("docs/log"), fleet.arrivals("both").length]).toEqual([
    expect.stringMatching(/^start\n(a\nb|b\na)\n$/),
    2,
  ]);
  expect(fleet.repository.git("log", "--format=%s", "--", "old.txt")).toBe("Start");
});

test.each(["blob:none", "tree:0"])("a sparse, partial clone (%s) works, before and after it pulls", async (filter) => {
  const fleet = new TestFleet();
  const upstream = Repository.create(join(fleet.folder, "upstream"), { "top.txt": "1\n", "lib/deep.txt": "1\n" });
  upstream.sh("git config uploadpack.allowFilter true; git config uploadpack.allowAnySHA1InWant true");
  upstream.commit({ "lib/deep.txt": "2\n" });
  new Repository(fleet.folder).sh(`git clone -q --filter=${filter} --sparse "file://$PWD/upstream" app`);
  const repository = new Repository(join(fleet.folder, "app"));
  fleet.repository = repository;
  await fleet.ok("ship", "board", "--check", "test -s lib/deep.txt");
  const copying = { id: "a", run: "cp lib/deep.txt copy.txt" };
  await fleet.start([copying], "--land", "--wait");

  for (const version of [3, 4]) upstream.commit({ "lib/deep.txt": `${version}\n` });
  repository.sh("git -c user.name=User -c user.email=user@example.test pull -q --no-rebase");
  await fleet.start([copying], "--land", "--wait");
  expect([repository.read("copy.txt"), repository.has("lib"), repository.status()]).toEqual(["4\n", false, ""]);
});

test("a fetch that broke off after its commit is made again", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  await fleet.start([adding("a")], "--land", "--wait");
  repository.commit({ "large.txt": "large\n" });
  repository.sh(
    `git cat-file commit HEAD | git --git-dir="${fleet.home}/clones/app.git" hash-object -t commit -w --stdin`,
  );
  await fleet.start([{ id: "b", run: "cp large.txt b.txt" }], "--land", "--wait");
  expect(repository.read("b.txt")).toBe("large\n");
});

test.each([
  [
    "a generated folder",
    { ".hooks/_/.gitignore": "*\n", ".hooks/_/pre-commit": "#!/bin/sh\necho the hook ran; false\n" },
    "git config core.hooksPath .hooks/_",
  ],
  [
    "a link to a script with neighbours",
    {
      "tools/hook": '#!/bin/sh\n. "$(dirname "$(readlink -f "$0")")/words"\n',
      "tools/words": "echo the hook ran; false\n",
    },
    "git add .; git commit -qm Tools; ln -s ../../tools/hook .git/hooks/pre-commit",
  ],
])("a commit hook in %s runs", async (_place, files, install) => {
  const fleet = await TestFleet.withShip();
  fleet.repository.write(files);
  fleet.repository.sh(install);
  await fleet.start([adding("a")]);
  expect(await fleet.wait(1)).toContain("the hook ran");
});

test("a piped diff is a patch that applies, byte for byte", async () => {
  const fleet = await TestFleet.withShip();
  const { repository } = fleet;
  await fleet.start([{ id: "a", run: "printf 'caf\\351\\r\\n' > z.txt; printf '\\0\\1' > binary" }]);
  await fleet.wait(3);
  const { stdout } = await fleet.run(["diff", "m/a"], { encoding: "buffer", stripFinalNewline: false });
  repository.git("apply", "--index", "--whitespace=nowarn", fleet.planFile(Buffer.from(stdout), "patch"));
  const applied = repository.git("write-tree");
  repository.git("reset", "--hard");
  await fleet.ok("approve", "m");
  await fleet.wait(0);
  expect(repository.head("HEAD^{tree}")).toBe(applied);
});

test("an edit that git was told to overlook is preserved, a staged secret is not, and a deleted worktree keeps its change", async () => {
  const fleet = await TestFleet.withShip({ flags: ["--copy", ".env"] });
  const { repository } = fleet;
  repository.write({ ".env": "SECRET\n" });
  await fleet.start([
    { id: "a", run: "git update-index --assume-unchanged README.md; echo hidden > README.md; git add -A; false" },
    adding("b"),
  ]);
  await fleet.wait(1);
  rmSync(join(fleet.home, "worktrees", "app.m.b.1"), { recursive: true });
  await fleet.ok("cancel", "m");
  const { branches } = await fleet.json("restore", "m");
  expect(branches).toEqual(["fleet/m/a/1/work", "fleet/m/b/1/work"]);
  expect([repository.git("show", `${branches[0]}:README.md`), repository.files(branches[0])]).toEqual([
    "hidden",
    ["README.md"],
  ]);
  expect(repository.git("show", `${branches[1]}:b.txt`)).toBe("b");
});
