import { json } from "node:stream/consumers";
import { messageOf } from "../../system/problem.ts";
import type { Move } from "./intent.ts";
import { moveTrunk } from "./move.ts";

// The short-lived child that moves trunk: the move on standard input, the result on standard output.

try {
  const move = (await json(process.stdin)) as Move;
  process.stdout.write(JSON.stringify(await moveTrunk(move, process.argv[2] ?? "", { rehearse: false })));
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
