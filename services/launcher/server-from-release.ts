import { createHash } from "node:crypto";
import { join } from "node:path";
import { execa } from "execa";

const VERSION = "v2.14.5";
const RELEASES = "https://github.com/nats-io/nats-server/releases/download";

/** Unpacks the official release into `folder`, once it matches the checksum that was published with it. */
export async function fromRelease(folder: string, releases = RELEASES): Promise<string> {
  const name = `nats-server-${VERSION}-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const [sums, archive] = await Promise.all([
    download(`${releases}/${VERSION}/SHA256SUMS`),
    download(`${releases}/${VERSION}/${name}.tar.gz`),
  ]);
  const published = sums
    .toString()
    .split("\n")
    .find((row) => row.trim().endsWith(`${name}.tar.gz`))
    ?.split(" ")[0];
  if (createHash("sha256").update(archive).digest("hex") !== published) {
    throw new Error(`${name}.tar.gz does not match its published checksum.`);
  }
  await execa("tar", ["-xzf", "-"], { cwd: folder, input: archive });
  return join(folder, name, "nats-server");
}

async function download(url: string): Promise<Buffer> {
  const response = await fetch(url, { signal: AbortSignal.timeout(300_000) }).catch((error: Error) => {
    throw new Error(`${url} cannot be reached (${(error.cause as Error | undefined)?.message ?? error.message}).`);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}
