import { Packr } from "msgpackr";

const packr = new Packr({ useRecords: false });

export function encode(value: unknown): Uint8Array {
  return packr.pack(value);
}

/** Bytes that are not MessagePack read as undefined, which every schema then refuses. */
export function decode(bytes: Uint8Array): unknown {
  try {
    return packr.unpack(bytes);
  } catch {
    return undefined;
  }
}
