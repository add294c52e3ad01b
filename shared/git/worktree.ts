import { cpSync, existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { execa } from "execa";
import type { Settings } from "../model/settings.ts";
import { fields, type GitOptions, git } from "./git.ts";
import { untrackedMatching } from "./repository.ts";

/** Where git keeps a worktree's own HEAD, index and submodules. Worktree folders have unique names. */
export function adminFolder(clone: string, worktree: string): string {
  return join(clone, "worktrees", basename(worktree));
}

/** Starts from a commit id and tracks nothing, so that many can be added at once. */
export async function addWorktree(
  clone: string,
  worktree: string,
  commit: string,
  branch: string | undefined,
  options: GitOptions,
): Promise<void> {
  await git(
    clone,
    ["worktree", "add", "--quiet", ...(branch ? ["--no-track", "-B", branch] : ["--detach"]), worktree, commit],
    options,
  );
}

/** Makes a worktree that holds nobody's work an exact checkout of `commit`. */
export async function resetWorktree(worktree: string, commit: string, options: GitOptions): Promise<void> {
  await git(worktree, ["checkout", "--quiet", "--force", "--detach", commit], options);
  await git(worktree, ["clean", "-ffdxq"], options);
}

/** Destroys a worktree, whatever state it is in. Preserve first. */
export async function removeWorktree(clone: string, worktree: string, branch?: string): Promise<void> {
  const remove = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });
  // Some tools, Go's for one, leave read-only folders behind.
  await remove(worktree).catch(() => execa("chmod", ["-R", "u+rwX", worktree]).then(() => remove(worktree)));
  await remove(adminFolder(clone, worktree));
  if (branch && existsSync(clone)) await git(clone, ["update-ref", "-d", `refs/heads/${branch}`]);
}

/** Adds what a checkout alone lacks: submodules, and the ship's `copy` files. */
export async function furnish(worktree: string, { home, copy }: Settings, options: GitOptions): Promise<void> {
  await addSubmodules(worktree, home, options);
  for (const path of await untrackedMatching(home, copy)) {
    const source = join(home, path);
    if (existsSync(source)) cpSync(source, join(worktree, path), { recursive: true, dereference: true, force: false });
  }
}

/** Each submodule's name and path, as `.gitmodules` declares them. */
export async function declaredSubmodules(worktree: string): Promise<{ name: string; path: string }[]> {
  if (!existsSync(join(worktree, ".gitmodules"))) return [];
  const listed = await git(
    worktree,
    ["config", "-z", "--file", ".gitmodules", "--get-regexp", "^submodule\\..*\\.path$"],
    { allow: [1] },
  );
  return fields(listed).map((setting) => {
    const [, name = "", path = ""] = /^submodule\.(.*)\.path\n(.*)$/s.exec(setting) ?? [];
    return { name, path };
  });
}

/** Takes each submodule from the user's own copy where there is one, which needs no network or login. */
async function addSubmodules(worktree: string, home: string, options: GitOptions): Promise<void> {
  for (const { name, path } of await declaredSubmodules(worktree)) {
    if (!(await git(worktree, ["ls-files", "--stage", "--", `:(literal)${path}`])).startsWith("160000")) continue;
    const [source, target] = [join(home, path), join(worktree, path)];
    const update = async (url: string, ...settings: string[]): Promise<void> => {
      const overrides = [`submodule.${name}.url=${url}`, `submodule.${name}.active=true`, ...settings].flatMap(
        (setting) => ["-c", setting],
      );
      if (existsSync(join(target, ".git"))) await git(target, ["config", "remote.origin.url", url]);
      await git(
        worktree,
        [...overrides, "submodule", "update", "--quiet", "--checkout", "--force", "--", `:(literal)${path}`],
        options,
      );
    };
    const fromUpstream = async (): Promise<void> => update(await upstreamOf(worktree, home, name));
    await (existsSync(join(source, ".git"))
      ? update(source, "protocol.file.allow=always").catch(fromUpstream)
      : fromUpstream());
    // No remote leads back to the user's copy. The ref marks where the pod's own commits begin.
    await git(target, ["config", "--remove-section", "remote.origin"]);
    await git(target, ["update-ref", "refs/remotes/fleet/start", "HEAD"]);
    await git(target, ["clean", "-ffdxq"]);
    await addSubmodules(target, source, options);
  }
}

async function upstreamOf(worktree: string, home: string, name: string): Promise<string> {
  const configured = (key: string): Promise<string> => git(home, ["config", "--get", key]).catch(() => "");
  const url =
    (await configured(`submodule.${name}.url`)) ||
    (await git(worktree, ["config", "--file", ".gitmodules", `submodule.${name}.url`]));
  if (!/^\.\.?\//.test(url)) return url;
  // A relative address is relative to the repository's own.
  const steps = ((await configured("remote.origin.url")) || home).replace(/\/$/, "").split(/(?<=[/:])/);
  const climbs = url.match(/\.\.\//g)?.length ?? 0;
  return `${climbs > 0 ? steps.slice(0, -climbs).join("") : `${steps.join("")}/`}${url.replace(/^(\.\.?\/)+/, "")}`;
}
