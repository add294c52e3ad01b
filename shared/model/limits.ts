/** Input past these is refused before anything is stored. */
export const LIMITS = {
  linesPerMission: 50_000,
  /** A brief, a command, or the words of an ask. */
  briefBytes: 256 * 1024,
  planBytes: 64 * 1024 * 1024,
  /** Text that travels inside a channel entry: a turn, a post, a summary. */
  textBytes: 64 * 1024,
  titleLength: 200,
  patternsPerScope: 1000,
  patternLength: 1024,
} as const;

/** How often the fleet tries again by itself before it asks the Council. */
export const RETRIES = 3;
