import { execa } from "execa";
import { git, gitCommand, rows } from "./git.ts";

/**
 * Brings commits from a partial clone, which a fetch cannot do: it would ask for old files that were never downloaded.
 * The files of `trunk` itself are downloaded first, as checking it out there would. History comes with its gaps.
 */
export async function copyFromPartial(
  clone: string,
  home: string,
  remote: string,
  trunk: string,
  revisions: string[],
): Promise<void> {
  // A missing tree hides what is missing beneath it, so this may take several rounds.
  for (let last = ""; ; ) {
    const listed = await git(home, ["rev-list", "--objects", "--missing=print", "--no-walk", trunk]);
    const input = rows(listed)
      .flatMap((row) => (row.startsWith("?") ? `${row.slice(1)}\n` : []))
      .join("");
    if (!input) break;
    if (input === last) throw new Error(`${remote} did not supply the files that the partial clone ${home} lacks.`);
    last = input;
    const flags = [
      "--quiet",
      "--no-tags",
      "--no-write-fetch-head",
      "--no-recurse-submodules",
      "--filter=blob:none",
      "--stdin",
    ];
    await git(home, ["-c", "fetch.negotiationAlgorithm=noop", "fetch", ...flags, "--", remote], { input });
  }
  const objects = await git(home, ["rev-list", "--objects", "--missing=allow-promisor", "--stdin"], {
    input: `${revisions.join("\n")}\n`,
  });
  if (!objects) return;
  const [pack, packOptions] = gitCommand(home, ["pack-objects", "--quiet", "--stdout"]);
  const [index, indexOptions] = gitCommand(clone, ["index-pack", "--stdin"]);
  const packing = execa("git", pack, {
    ...packOptions,
    input: `${objects}\n`,
    buffer: { stdout: false },
    reject: false,
  });
  const { failed, stderr } = await packing.pipe("git", index, { ...indexOptions, reject: false });
  if (failed) throw new Error(`The partial clone ${home} could not be copied: ${(await packing).stderr || stderr}`);
}
