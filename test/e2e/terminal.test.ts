import { join } from "node:path";
import { execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { adding, gate, TestFleet } from "../support/fleet.ts";
import { Repository } from "../support/repository.ts";

/** Runs a command in a terminal of the test's own. */
function inTerminal(fleet, command) {
  const options = { cwd: fleet.repository.path, env: { ...fleet.env, TERM: "xterm" }, extendEnv: false };
  const tmux = (...args) =>
    execaSync("tmux", ["-u", "-S", join(fleet.folder, "terminal"), "-f", "/dev/null", ...args], options).stdout;
  tmux("new-session", "-d", "-x", "200", "-y", "100", `${command}; echo "exit $?"; sleep 600`);
  onTestFinished(() => void tmux("kill-server"));
  const shows = (text) => expect.poll(() => tmux("capture-pane", "-p")).toMatch(text);
  return {
    shows,
    async answer(question, words) {
      await shows(question);
      tmux("send-keys", words, "Enter");
    },
  };
}

test("on a terminal, a first mission offers to board, to copy .env and to prove the check", async () => {
  const fleet = new TestFleet();
  fleet.repository = Repository.create(join(fleet.folder, "app"), {
    ".gitignore": ".env\n",
    Makefile: "test:\n\ttest -s .env\n",
  });
  fleet.repository.write({ ".env": "SECRET=1\n" });
  const terminal = inTerminal(fleet, `fleet run ${fleet.planFile({ id: "m", lines: [adding("a")] })} --land --wait`);
  await terminal.answer("Board it now?", "");
  await terminal.answer("Copy .env", "y");
  await terminal.answer("Prove the check", "");
  await terminal.shows("Green, in");
  await terminal.shows("exit 0");
  expect(await fleet.json("ship", "show")).toMatchObject({ check: "make test", copy: [".env"] });
  expect(fleet.repository.items()).toEqual(["a"]);
});

test("without a terminal, boarding copies no secret unasked", async () => {
  const fleet = new TestFleet();
  fleet.repository = Repository.create(join(fleet.folder, "app"), { ".gitignore": ".env\n" });
  fleet.repository.write({ ".env": "SECRET=1\n" });
  expect(await fleet.ok("ship", "board")).toContain("will not have .env");
  expect((await fleet.json("ship", "show")).copy).toEqual([]);
});

test("review shows each held change, and takes the decision on it", async () => {
  const fleet = await TestFleet.withShip({ flags: ["--pods", "1"] });
  await fleet.start([adding("a"), adding("b")]);
  await fleet.wait(3);
  const terminal = inTerminal(fleet, "fleet review");
  await terminal.answer("[a]pprove", "abort");
  await terminal.shows(/abort\n+\[a\]pprove/);
  expect(await fleet.entries("approved")).toEqual([]);
  await terminal.answer("[a]pprove", "a");
  await terminal.answer("+++ b/b.txt", "r");
  await terminal.answer("What should change?", "Everything");
  await terminal.shows("exit 0");
  await fleet.reaches({ a: "landed", b: "failed" });
});

test("attach shows a pod's pane, and log -f follows until the mission closes", async () => {
  const fleet = await TestFleet.withShip({ env: { FLEET_MUX: "tmux" } });
  await fleet.start([{ id: "a", run: `echo hard at work; ${gate("pod")}` }]);
  await fleet.arrives("pod");
  const following = fleet.run(["log", "m", "-f", "--json"]);
  const terminal = inTerminal(fleet, "fleet attach m/a");
  await terminal.shows("hard at work");
  fleet.open("pod");
  await terminal.shows("exit 0");
  const kinds = (await following).stdout.split("\n").map((row) => JSON.parse(row).kind);
  expect([kinds[0], kinds.at(-1)]).toEqual(["opened", "closed"]);
});
