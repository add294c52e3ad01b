import type { Settings } from "../../shared/model/settings.ts";
import type { Change, Line, Ship } from "../../shared/model/state.ts";

/** One change, and the ship's settings as they were when work on it began. The line may move on meanwhile. */
export interface Job {
  ship: Ship;
  line: Line;
  change: Change;
  settings: Settings;
  revision: number;
  clone: string;
}

/** Every queue entry names the head that it is about. */
export function about({ line, change }: Job): { mission: string; line: string; head: string } {
  return { mission: line.mission, line: line.id, head: change.head };
}
