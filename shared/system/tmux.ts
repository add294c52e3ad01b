import { spawnSync } from "node:child_process";
import { execa } from "execa";
import { childEnvironment, inChildEnvironment } from "./environment.ts";
import type { Home } from "./home.ts";
import { invalid } from "./problem.ts";

// The fleet's own tmux server. The socket is named from inside the home, as its whole path could be too long.
const SERVER = ["-u", "-S", "run/tmux.sock", "-f", "/dev/null"];

/** Runs commands on the fleet's server, in one call. Arguments are taken literally. */
export async function tmux(home: Home, ...commands: string[][]): Promise<{ failed: boolean; stderr: string }> {
  const literal = commands.map((command) => command.map((argument) => argument.replace(/;$/, "\\;")));
  const args = literal.flatMap((command, index) => (index > 0 ? [";", ...command] : command));
  return execa("tmux", [...SERVER, ...args], {
    cwd: home.path,
    ...inChildEnvironment(),
    reject: false,
    stdin: "ignore",
  });
}

/** tmux would turn the dots of a unit's id into underscores, which names may also hold. */
export function sessionOf(unit: string): string {
  return unit.replaceAll(".", "/");
}

/** Hands this terminal to a unit's pane until the user detaches. */
export function attachTerminal(home: Home, unit: string): void {
  spawnSync(
    "tmux",
    [...SERVER, "attach-session", "-t", `=${sessionOf(unit)}`, ";", "set-option", "status-right", "Ctrl-B D to leave"],
    {
      cwd: home.path,
      env: childEnvironment(),
      stdio: "inherit",
    },
  );
}

/** What `FLEET_MUX` asks for. Unset, it is tmux where that is installed. */
export async function wantedMultiplexer(): Promise<"tmux" | "none"> {
  const wanted = process.env.FLEET_MUX;
  if (wanted === "none") return wanted;
  if (wanted && wanted !== "tmux") throw invalid(`FLEET_MUX is "${wanted}", but this version supports tmux and none.`);
  const { failed } = await execa("tmux", ["-V"], { reject: false });
  if (failed && wanted) {
    throw invalid("FLEET_MUX is tmux, but tmux is not installed. Install it, or set FLEET_MUX=none.");
  }
  return failed ? "none" : "tmux";
}
