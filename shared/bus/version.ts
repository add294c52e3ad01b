/** Before 2.11 a server ignores the header that names a fence, and 2.12 hardened its conditional writes. */
const OLDEST = { major: 2, minor: 12 };

/** Why a nats-server of this version will not do, if it will not. */
export function versionFault(version: string): string | undefined {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major > OLDEST.major || (major === OLDEST.major && minor >= OLDEST.minor)) return undefined;
  return (
    `is nats-server ${version}, and the fleet needs ${OLDEST.major}.${OLDEST.minor} or later: ` +
    "older servers do not reliably enforce the fences that refuse a stale writer"
  );
}
