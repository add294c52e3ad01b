import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { readText } from "../../shared/system/files.ts";

/** The stable suites have servers that are too old. This one's runs on Debian 12 and later. */
const SUITE = "forky";
const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

export function isDebian(): boolean {
  return /^ID=debian$/m.test(readText("/etc/os-release") ?? "");
}

/** Unpacks Debian's package into `folder`. Apt verifies it, with lists of its own, so no root is needed and the system is untouched. */
export async function fromDebian(folder: string): Promise<string> {
  for (const name of ["lists/partial", "cache/archives/partial"]) mkdirSync(join(folder, name), { recursive: true });
  writeFileSync(join(folder, "sources.list"), `deb [signed-by=${KEYRING}] ${await ownMirror()} ${SUITE} main\n`);
  // The machine's proxy and mirror settings still apply. Its hooks, which would refresh system caches, do not.
  const cleared = [
    "APT::Update::Pre-Invoke",
    "APT::Update::Post-Invoke",
    "APT::Update::Post-Invoke-Success",
    "APT::Default-Release",
    "APT::Architectures",
  ];
  writeFileSync(join(folder, "apt.conf"), cleared.map((key) => `#clear ${key};\n`).join(""));
  const settings = {
    "Dir::Etc::sourcelist": join(folder, "sources.list"),
    "Dir::Etc::sourceparts": "-",
    "Dir::Etc::preferences": "-",
    "Dir::Etc::preferencesparts": "-",
    "Dir::State::lists": join(folder, "lists"),
    "Dir::Cache": join(folder, "cache"),
    "Acquire::Languages": "none",
  };
  const apt = [
    "-q",
    "-c",
    join(folder, "apt.conf"),
    ...Object.entries(settings).flatMap(([key, value]) => ["-o", `${key}=${value}`]),
  ];

  await run("apt-get", [...apt, "--error-on=any", "update"], folder);
  await run("apt-get", [...apt, "download", "nats-server"], folder);
  await run("dpkg-deb", ["-x", ...readdirSync(folder).filter((name) => name.endsWith(".deb")), "unpacked"], folder);
  return join(folder, "unpacked", "usr", "sbin", "nats-server");
}

/** Of apt's sources, the one that looks most like Debian's own archive. The keyring has the last word. */
async function ownMirror(): Promise<string> {
  const listed = await run(
    "apt-get",
    ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)"],
    "/",
  );
  const sources = listed
    .split("\n")
    .map((row) => row.split(" "))
    .filter(([, suite, component]) => component === "main" && !suite?.includes("security"));
  const [mirror] =
    sources.find(([, suite]) => suite?.endsWith("-updates")) ??
    sources.find(([uri]) => /\/debian(\.list)?\/?$/.test(uri ?? "")) ??
    sources[0] ??
    [];
  if (!mirror) throw new Error("apt has no Debian mirror.");
  return mirror;
}

async function run(program: string, args: string[], cwd: string): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa(program, args, {
    cwd,
    reject: false,
    stdin: "ignore",
    timeout: 300_000,
  });
  if (failed) throw new Error(stderr?.trim().split("\n").at(-1) || shortMessage);
  return stdout;
}
