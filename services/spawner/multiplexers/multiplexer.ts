/** Somewhere to run a unit's process that outlives every service. */
export interface Multiplexer {
  name: string;
  /** Starts `argv` as the leader of its own process group. The variables are no secret. */
  start(unit: string, argv: string[], variables: Record<string, string>): Promise<void>;
}
