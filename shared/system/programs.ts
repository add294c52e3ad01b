import { join } from "node:path";

export const SERVICES = ["operator", "captain", "coordinator", "pod-supervisor", "spawner"] as const;
export type ServiceName = (typeof SERVICES)[number];

/** A file of the installed package. This module lies two folders deep both as source and when bundled. */
export function inPackage(path: string): string {
  return join(import.meta.dirname, "..", "..", path);
}

/** The built script of one of the package's programs. */
export function programPath(name: ServiceName | "fleet" | "launcher" | "land" | "mcp"): string {
  return inPackage(`dist/bin/${name}.cjs`);
}

export function missingFrom(running: { name: string }[]): ServiceName[] {
  return SERVICES.filter((name) => !running.some((service) => service.name === name));
}
