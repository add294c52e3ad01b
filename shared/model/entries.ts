import * as z from "zod";
import { blob, commit, lineId, name, scope } from "./fields.ts";
import { title } from "./plan.ts";
import { settings } from "./settings.ts";

export const role = z.enum(["captain", "coordinator"]);
export type Role = z.infer<typeof role>;

const envelope = { v: z.literal(1), id: z.uuid(), at: z.iso.datetime(), ship: name, text: z.string() };
const council = { ...envelope, from: z.literal("council"), fleet: z.string(), signature: z.string() };
const holder = { ...envelope, from: role, generation: z.int().positive() };
const captain = { ...holder, from: z.literal("captain") };
const coordinator = { ...holder, from: z.literal("coordinator") };

const mission = { mission: name };
const line = { ...mission, line: lineId };
const missionOrLine = { ...mission, line: lineId.optional() };
const change = { ...line, head: commit };
const unit = { ...line, attempt: z.int().positive() };

const spawner = { ...envelope, ...unit, from: z.literal("spawner") };
const supervisor = { ...envelope, ...unit, from: z.literal("supervisor") };
const pod = { ...envelope, ...unit, from: z.literal("pod") };

function kind<K extends string, Shape extends z.ZodRawShape>(
  tag: K,
  shape: Shape,
): z.ZodObject<Shape & { kind: z.ZodLiteral<K> }, z.core.$strict> {
  return z.strictObject({ ...shape, kind: z.literal(tag) }) as never;
}

/** Everything that the stream can hold. `docs/bus.md` says what each kind means. */
export const entry = z.discriminatedUnion("kind", [
  // `revision` counts a ship's settings, so that an older signed entry cannot be played again.
  kind("configured", { ...council, revision: z.int(), settings }),
  kind("removed", { ...council, revision: z.int() }),
  kind("takeover", { ...holder, machine: z.string(), holder: z.string() }),

  kind("opened", {
    ...council,
    ...mission,
    title,
    plan: blob,
    after: z.array(z.strictObject({ ship: name, mission: name })),
    land: z.boolean(),
  }),
  kind("added", { ...council, ...mission, plan: blob }),
  kind("skipped", { ...council, ...line }),
  kind("retried", { ...council, ...line }),
  kind("cancelled", { ...council, ...missionOrLine }),
  kind("told", { ...council, ...line }),
  kind("answered", { ...council, ...line, question: z.string(), allow: z.boolean().optional() }),
  kind("granted", { ...council, ...mission }),
  kind("approved", { ...council, ...change }),
  kind("rejected", { ...council, ...change }),
  kind("revoked", { ...council, ...missionOrLine }),

  kind("started", { ...captain, ...unit, machine: z.string() }),
  kind("claimed", { ...captain, ...unit, scope }),
  kind("retired", { ...captain, ...unit }),
  kind("closed", { ...captain, ...mission }),

  kind("prepared", { ...spawner, base: commit, port: z.int() }),
  kind("kept", spawner),
  kind("cleared", { ...spawner, preserved: z.int(), output: blob.optional() }),
  kind("failed", { ...spawner, from: z.enum(["spawner", "supervisor"]) }),

  kind("delivered", { ...supervisor, turn: z.uuid(), session: z.string() }),
  kind("rebased", { ...supervisor, base: commit }),
  kind("idled", supervisor),
  kind("interrupted", { ...supervisor, crashed: z.boolean() }),
  kind("asked", { ...supervisor, from: z.enum(["pod", "supervisor"]), about: z.enum(["permission", "question"]) }),

  kind("posted", pod),
  kind("planned", { ...pod, title, plan: blob }),
  kind("reported", { ...pod, change: z.strictObject({ base: commit, head: commit }).optional() }),

  kind("checking", { ...coordinator, ...change }),
  kind("checked", { ...coordinator, ...change, tree: commit, revision: z.int(), log: blob.optional() }),
  kind("returned", {
    ...coordinator,
    ...change,
    cause: z.enum(["conflict", "scope", "red", "empty"]),
    trunk: commit,
    log: blob.optional(),
  }),
  kind("waiting", { ...coordinator, ...change }),
  kind("landing", { ...coordinator, ...change, old: commit, new: commit, tree: commit, grant: z.uuid() }),
  kind("landed", { ...coordinator, ...change, commit }),
  kind("aborted", { ...coordinator, ...change }),
]);

export type Entry = z.infer<typeof entry>;
export type Kind = Entry["kind"];
export type EntryOf<K extends Kind> = Extract<Entry, { kind: K }>;
export type CouncilEntry = Extract<Entry, { from: "council" }>;

/** `Omit`, applied to each member of a union. */
export type Without<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;

/** An entry before it has its version, id and time. */
export type Draft<E extends Entry = Entry> = Without<E, "v" | "id" | "at">;
