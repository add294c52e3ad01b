import { json } from "node:stream/consumers";
import { messageOf } from "../../system/problem.ts";
import type { Move } from "./intent.ts";
import { moveTrunk } from "./move.ts";

// The short-lived child that moves trunk: the move on standard input, the result on standard output.

json(process.stdin)
  .then((move) => moveTrunk(move as Move, process.argv[2] ?? "", { rehearse: false }))
  .then((result) => process.stdout.write(JSON.stringify(result)))
  .catch((error: unknown) => {
    process.stderr.write(messageOf(error));
    process.exitCode = 1;
  });
