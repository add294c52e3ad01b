import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../model/settings.ts";
import { fields, type GitOptions, git, resolve, withSettings } from "./git.ts";
import { filesToCopy } from "./repository.ts";

/** In a submodule, the commit that the fleet checked out. A pod's own commits begin there. */
export const SUBMODULE_START = "refs/remotes/fleet/start";

/** With `holdsWork`, a submodule that a pod has touched is left as it is. */
export interface Furnishing extends GitOptions {
  holdsWork?: boolean;
}

/** Adds what a checkout alone lacks: submodules, and the ship's `copy` files. */
export async function furnish(worktree: string, settings: Settings, options: Furnishing): Promise<void> {
  await addSubmodules(worktree, settings.home, options);
  for (const path of await filesToCopy(settings)) {
    const source = join(settings.home, path);
    if (existsSync(source)) cpSync(source, join(worktree, path), { recursive: true, dereference: true, force: false });
  }
}

/** Each submodule's name and path, as `.gitmodules` declares them. */
async function declaredSubmodules(worktree: string): Promise<{ name: string; path: string }[]> {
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
async function addSubmodules(worktree: string, home: string, options: Furnishing): Promise<void> {
  for (const { name, path } of await declaredSubmodules(worktree)) {
    const [source, target, pathspec] = [join(home, path), join(worktree, path), `:(literal)${path}`];
    const isThere = (): boolean => existsSync(join(target, ".git"));
    if (!(await git(worktree, ["ls-files", "--stage", "--", pathspec])).startsWith("160000")) continue;
    if (options.holdsWork && isThere() && (await isTouched(target))) continue;

    const update = async (url: string, more: Record<string, string> = {}): Promise<void> => {
      const settings = withSettings({ [`submodule.${name}.url`]: url, [`submodule.${name}.active`]: "true", ...more });
      if (isThere()) await git(target, ["config", "remote.origin.url", url]);
      await git(
        worktree,
        [...settings, "submodule", "update", "--quiet", "--checkout", "--force", "--", pathspec],
        options,
      );
    };
    const fromUpstream = async (): Promise<void> => update(await upstreamOf(worktree, home, name));
    const fromHome = (): Promise<void> =>
      update(source, { "protocol.file.allow": "always" }).catch(() =>
        fromUpstream().catch((error: Error) => {
          throw new Error(
            `Submodule ${path} is at a commit that neither ${source} nor its upstream gave. ${error.message}`,
          );
        }),
      );
    await (existsSync(join(source, ".git")) ? fromHome() : fromUpstream());
    // No remote leads back to the user's copy.
    await git(target, ["config", "--remove-section", "remote.origin"], { allow: [128] });
    await git(target, ["update-ref", SUBMODULE_START, "HEAD"]);
    if (!options.holdsWork) await git(target, ["clean", "-ffdxq"]);
    await addSubmodules(target, source, options);
  }
}

/** The submodules whose files have been edited. No commit of the outer repository can carry that. */
export async function editedSubmodules(worktree: string): Promise<string[]> {
  const edited: string[] = [];
  for (const { path } of await declaredSubmodules(worktree)) {
    const folder = join(worktree, path);
    if (existsSync(join(folder, ".git")) && (await hasEdits(folder))) {
      edited.push(path);
    }
  }
  return edited;
}

async function isTouched(submodule: string): Promise<boolean> {
  const [head, start] = await Promise.all(["HEAD", SUBMODULE_START].map((revision) => resolve(submodule, revision)));
  return head !== start || hasEdits(submodule);
}

async function hasEdits(submodule: string): Promise<boolean> {
  return (await git(submodule, ["status", "--porcelain", "--untracked-files=normal"])) !== "";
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
