import * as z from "zod";
import { name, scope } from "./fields.ts";
import type { MissionView, NeedsYou, Outlook, ServiceView, ShipView, Status } from "./views/types.ts";

/** A mission as the user named it. `folder` is where they stand, which settles a name that two ships share. */
const whichMission = z.object({ ship: z.string().optional(), mission: z.string(), folder: z.string() });

/** The requests that services answer over the bus. */
export const requests = {
  status: z.object({
    ship: z.string().optional(),
    since: z.string().optional(),
    mission: whichMission.optional(),
    /** At most this many lines of each mission. */
    most: z.int().optional(),
  }),
  services: z.object({}),
  ships: z.object({ ship: z.string().optional() }),
  mission: whichMission,
  frontier: z.object({ ship: z.string().optional() }),
  names: z.object({ ship: name, mission: name.optional() }),
  submit: z.object({ entry: z.string() }),
  harness: z.object({}),
  claim: z.object({ ship: name, mission: name, line: name, attempt: z.int(), scope }),
};

export type CallName = keyof typeof requests;
export type Request<Name extends CallName> = z.infer<(typeof requests)[Name]>;

export interface Progress {
  ship: ShipView;
  mission: MissionView;
  outlook: Outlook;
  needsYou: NeedsYou[];
}

export interface Replies {
  status: Status;
  services: ServiceView[];
  ships: ShipView[];
  mission: Progress;
  frontier: { ship: string; mission: string; line: string; chain: number }[];
  /** What a new entry needs: the ship's next revision, and a free mission id like the one asked for. */
  names: { revision: number; mission: string };
  /** Answered once the Council's signed entry is stored and folded. */
  submit: { refusal?: string };
  /** Whether the harness could start now, in the supervisor's environment. */
  harness: { ready: boolean; text: string };
  claim: { refusal?: string };
}
