/** An error as a worker sends it. Cloning the error itself would drop the library's own fields. */
export interface Failure {
  readonly message: string;
  readonly code?: string;
  readonly line?: number;
  readonly column?: number;
}

export function failureOf(error: unknown): Failure {
  if (!(error instanceof Error)) return { message: String(error) };
  const { message, code, line, column }: Failure = error;
  return { message, code, line, column };
}

export function reasonFor(error: unknown): string {
  return failureOf(error).message;
}
