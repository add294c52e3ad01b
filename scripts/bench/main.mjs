// Prints each measure beside its floor from the same run. Compare the ratios, not the times.
import { availableParallelism } from "node:os";
import { measureHandOff } from "./hand-off.mjs";
import { median, time, withRig } from "./rig.mjs";

function report(name, { ms, floorMs }, floor, limit) {
  const ratio = ms / floorMs;
  if (ratio > limit) process.exitCode = 1;
  const verdict = limit ? `at most ${limit}x: ${ratio <= limit ? "met" : "MISSED"}` : "";
  const times = [ms, floorMs].map((value) => `${value.toFixed(0).padStart(6)} ms`);
  console.log(
    `${name.padEnd(42)}${times[0]}  ${floor.padEnd(14)}${times[1]}  ${ratio.toFixed(2).padStart(6)}x  ${verdict}`,
  );
}

/** The floor and the action take turns. */
function againstNode({ run }, samples, action) {
  const pairs = Array.from({ length: samples }, (_, index) => [
    time(() => run(process.execPath, "-e", "0")),
    time(() => action(index)),
  ]);
  return { floorMs: median(pairs.map(([floor]) => floor)), ms: median(pairs.map(([, taken]) => taken)) };
}

console.log(`Node ${process.version}, ${availableParallelism()} cores. Medians, each beside its floor.\n`);

await withRig(500, (rig) => {
  const { fleet, plan, run, folder } = rig;
  report("hand-off, 500 files", measureHandOff(rig, { rounds: 3 }), "git script", 4);
  report(
    "hand-off, 500 files, 10,000 lines waiting",
    measureHandOff(rig, { rounds: 2, waiting: 10_000 }),
    "git script",
    4,
  );
  report(
    "fleet status, no mission",
    againstNode(rig, 101, () => fleet("status")),
    "node -e 0",
    2.5,
  );

  fleet(
    "run",
    plan(
      "pods",
      Array.from({ length: 50 }, (_, index) => ({ id: `p${index}`, run: `echo >> "${folder}/up"; sleep 600` })),
    ),
  );
  run(
    "sh",
    "-c",
    'touch "$0"; n=0; until [ $(wc -l < "$0") -ge 50 ]; do [ $((n += 1)) -le 600 ] || exit 1; sleep 0.2; done',
    `${folder}/up`,
  );
  report(
    "fleet status, 50 pods running",
    againstNode(rig, 101, () => fleet("status")),
    "node -e 0",
    2.5,
  );

  // A tenth are roots, and each other line comes after two earlier ones. With every pod taken, none starts.
  const graph = Array.from({ length: 10_000 }, (_, index) => ({
    id: `t${index}`,
    run: "true",
    after: index < 1000 ? [] : [`t${index - 1000}`, `t${(index * 7919) % (index - 1)}`],
  }));
  const large = plan("large", graph);
  report(
    "fleet run, 10,000 lines",
    againstNode(rig, 1, () => fleet("run", large)),
    "node -e 0",
  );
  report(
    "fleet status, 50 pods and 10,000 lines",
    againstNode(rig, 51, () => fleet("status")),
    "node -e 0",
  );
});

await withRig(5000, (rig) => report("hand-off, 5,000 files", measureHandOff(rig, { rounds: 1 }), "git script", 4));
