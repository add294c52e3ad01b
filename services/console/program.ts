import { Command, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { Problem } from "../../shared/system/problem.ts";
import { SERVICES } from "../../shared/system/programs.ts";
import { output } from "./output.ts";

// The command line's shape. Each command's code is loaded only when it is the one that runs.

const GLOSSARY = `
Words:
  Council   you
  ship      a git repository that you have boarded; its home is your own checkout
  mission   one thing that you asked for, planned as lines
  line      one piece of a mission: a brief, the files it may change, and the lines it comes after
  pod       the agent or shell command that carries out a line, in its own worktree
  Captain   the agent that turns your words into a plan
  trunk     the branch where changes land
  check     the command that must pass on the merged result
  held      merged cleanly and checked green; waiting for you
  grant     your signed permission to land: one change (approve) or a whole mission (grant, --land)

A TARGET is MISSION or MISSION/LINE, with SHIP: in front where two ships share the name.
Exit status: 0 success, 1 failed or refused, 2 invalid input, 3 waiting on you.

Start with:  fleet demo   or   cd your-repo && fleet ship board && fleet ask "…"`;

type Action = (...args: never[]) => unknown;

/** `from(() => import(…))("name")` is an action that loads the module and calls that export. */
function from<Module>(load: () => Promise<Module>): (name: keyof Module) => (...args: unknown[]) => Promise<void> {
  return (name) =>
    async (...args) => {
      await ((await load())[name] as Action)(...(args as never[]));
    };
}

const board = from(() => import("./commands/board.ts"));
const decide = from(() => import("./commands/decide.ts"));
const demo = from(() => import("./commands/demo.ts"));
const doctor = from(() => import("./commands/doctor.ts"));
const inspect = from(() => import("./commands/inspect.ts"));
const lifecycle = from(() => import("./commands/lifecycle.ts"));
const log = from(() => import("./commands/log.ts"));
const missions = from(() => import("./commands/missions.ts"));
const pod = from(() => import("./commands/pod.ts"));
const ships = from(() => import("./commands/ships.ts"));
const status = from(() => import("./commands/status.ts"));
const steer = from(() => import("./commands/steer.ts"));
const wait = from(() => import("./commands/wait.ts"));

export function buildProgram(): Command {
  const program = new Command("fleet")
    .description(
      "Direct many coding agents. You ask; the fleet plans, works in parallel worktrees, checks the merged result, and lands what you approve.",
    )
    .version(version)
    .addHelpText("after", GLOSSARY)
    .showHelpAfterError("Add --help for usage.")
    .exitOverride()
    .hook("preAction", (_program, command) => {
      output.json = command.opts().json === true;
      if (process.env.FLEET_UNIT && command.parent?.name() !== "pod") {
        throw new Problem(
          "This is a pod or a check, and only the Council may run that command. A pod has `fleet pod --help`.",
        );
      }
    });
  askingCommands(program.commandsGroup("Ask for work:"));
  watchingCommands(program.commandsGroup("See what is happening:"));
  decidingCommands(program.commandsGroup("Decide and steer:"));
  shipCommands(
    program.commandsGroup("Run the fleet:").command("ship").description("Board repositories and change their settings"),
  );
  fleetCommands(program);
  podCommands(program.command("pod").description("The tools of a pod, from inside one"));
  return program.helpCommand(false);
}

function plain(parent: Command, usage: string, description: string): Command {
  return parent.command(usage).description(description).option("--json", "print one JSON value");
}

function onShip(parent: Command, usage: string, description: string): Command {
  return plain(parent, usage, description).option("--ship <name>", "the ship (default: that of the current folder)");
}

function onAllShips(parent: Command, usage: string, description: string): Command {
  return plain(parent, usage, description).option("--ship <name>", "only this ship");
}

function askingCommands(program: Command): void {
  const opening = (usage: string, description: string): Command =>
    onShip(program, usage, description)
      .option("--land", "grant the mission: land each change as soon as it is clean")
      .option("--wait", "follow it until it can go no further");
  const inWords = (usage: string, description: string): Command =>
    opening(usage, description).option("--file <path>", "read the words from a file");
  inWords("ask [words...]", "Have the Captain plan your words and run the plan").action(missions("ask"));
  inWords("do [words...]", "Run one agent on exactly these words, with no planning")
    .addOption(harnessOption())
    .action(missions("doWords"));
  opening("run <plan>", "Run a plan file (YAML or JSON; - for standard input)").action(missions("run"));
  onShip(program, "add <mission> <plan>", "Add a plan file's lines to an open mission").action(missions("add"));
}

function watchingCommands(program: Command): void {
  onAllShips(program, "status [mission]", "What needs you, and what is happening")
    .option("--since <time>", "include missions that closed in the last 30m, 12h, 7d…")
    .action(status("status"));
  onAllShips(program, "inbox", "Only what needs you").action(status("inbox"));
  onAllShips(program, "frontier", "The lines that could start now, longest chain first").action(status("frontier"));
  onShip(program, "wait <mission>", "Follow a mission until it can go no further")
    .option("--timeout <seconds>", "give up after this long", seconds)
    .action(wait("wait"));
  onShip(program, "log <target>", "A mission's or line's channel")
    .option("-f, --follow", "go on until the mission closes")
    .option("--kind <kind>", "only entries of this kind")
    .action(log("log"));
  onShip(program, "diff <target>", "A change, or all of a mission's")
    .option("--stat", "only the files and their sizes")
    .action(inspect("diff"));
  onShip(program, "peek <target>", "A pod's output")
    .option("--check", "the output of its last check instead")
    .action(inspect("peek"));
  onShip(program, "attach <target>", "Jump to a command pod's tmux pane").action(inspect("attach"));
  onShip(program, "report <target>", "What a scout, a pod or the Captain reported").action(inspect("report"));
}

function decidingCommands(program: Command): void {
  onAllShips(program, "review", "Step through the held changes, approving or rejecting each").action(
    from(() => import("./commands/review.ts"))("review"),
  );
  onShip(program, "approve <target>", "Let a change land, or all that a mission has held now")
    .option("--head <commit>", "only if this is still its head")
    .action(decide("approve"));
  onShip(program, "reject <target> <note>", "Send a change back to its agent").action(decide("reject"));
  onShip(program, "grant <mission>", "Let all the lines that a mission has now land once clean").action(
    decide("grant"),
  );
  onShip(program, "revoke <target>", "Take back grants and approvals").action(decide("revoke"));
  plain(program, "answer <id> [words...]", "Answer a question; for a permission, allow or deny [why]").action(
    decide("answer"),
  );
  onShip(program, "tell <target> <text>", "Send a line's agent a message, as its next turn").action(steer("tell"));
  onShip(program, "retry <target>", "Start a failed or cancelled line again, on fresh trunk").action(steer("retry"));
  onShip(program, "skip <target>", "Go on without a line").action(steer("skip"));
  onShip(program, "cancel <target>", "Stop a line or a mission; its work is preserved").action(steer("cancel"));
  onShip(program, "restore <target>", "Bring preserved work into your repository as branches").action(steer("restore"));
}

function shipCommands(ship: Command): void {
  plain(ship, "board [path]", "Register a repository; trunk, setup and check are detected")
    .option("--name <name>", "the ship's name (default: the folder's)")
    .option("--trunk <branch>", "the branch where changes land")
    .option("--check <command>", "what must pass on the merged result, or none")
    .option("--setup <command>", "what makes a fresh worktree runnable, or none")
    .option(
      "--copy <path>",
      "an ignored file that worktrees need, such as .env (repeatable)",
      (path, paths: string[] = []) => [...paths, path],
    )
    .option("--pods <count>", "how many pods may run at once (default: 4)")
    .option("--timeout <seconds>", "how long setup or a check may take (default: 1800)")
    .addOption(harnessOption())
    .action(board("board"));
  plain(ship, "list", "The boarded repositories").action(ships("list"));
  onShip(ship, "show [name]", "A ship's settings").action(ships("show"));
  onShip(ship, "set <key> <value...>", "Change one setting").action(ships("set"));
  onShip(ship, "remove [name]", "Take a ship out of the fleet; the repository stays as it is").action(ships("remove"));
}

function fleetCommands(program: Command): void {
  plain(program, "up", "Start the fleet and return when it is ready").action(lifecycle("up"));
  plain(program, "down", "Stop everything; `fleet up` resumes").action(lifecycle("down"));
  plain(program, "doctor", "Look for what is missing or down").action(doctor("doctor"));
  plain(program, "bus", "How to watch the channels with a NATS client").action(lifecycle("bus"));
  program
    .command("serve <name>")
    .description(`Run one service in the foreground: ${SERVICES.join(", ")}`)
    .action(lifecycle("serve"));
  program
    .command("demo")
    .description("Run an example mission in a throwaway fleet; needs no model")
    .action(demo("demo"));
}

function podCommands(parent: Command): void {
  parent.command("done <summary>").description("Report the work finished").action(pod("done"));
  parent.command("escalate <question>").description("Ask the Council").action(pod("escalate"));
  parent.command("post <text>").description("Leave a note on the mission's channel").action(pod("post"));
  parent.command("read").description("Read the mission's channel").action(pod("read"));
  parent.command("claim <paths...>").description("Add paths to this line's scope").action(pod("claim"));
}

function harnessOption(): Option {
  return new Option("--harness <name>", "the coding agent; so far there is one").choices(["claude"]);
}

function seconds(text: string): number {
  if (!(Number(text) >= 0) || text.trim() === "") throw new InvalidArgumentError("It must be a number of seconds.");
  return Number(text);
}
