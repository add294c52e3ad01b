/** An error for the user: a sentence or two with the cause and the next step, and the exit status to go with it. */
export class Problem extends Error {
  readonly status: number;

  constructor(message: string, status = 1) {
    super(message);
    this.status = status;
  }
}

/** Invalid input, with nothing changed. */
export function invalid(message: string): Problem {
  return new Problem(message, 2);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function statusOf(error: unknown): number {
  return error instanceof Problem ? error.status : 1;
}

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | undefined)?.code;
}
