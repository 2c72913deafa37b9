import { FRAME_HEADER_BYTES, FRAME_LACKING_BYTES, FRAME_LACKING_NAME } from './compiler/abi.js';

export type ErrorCode =
  | 'syntax'
  | 'name'
  | 'type'
  | 'schedule'
  | 'bounds'
  | 'argument'
  | 'require'
  | 'limit'
  | 'memory'
  | 'unsupported'
  | 'format'
  | 'io'
  | 'internal';

/** An error or a warning. `line` and `column` count from 1. */
export interface Diagnostic {
  readonly code: ErrorCode;
  readonly message: string;
  readonly line?: number;
  readonly column?: number;
}

/** Every failure of the library. */
export class AmbrotypeError extends Error implements Diagnostic {
  readonly code: ErrorCode;
  declare readonly line?: number;
  declare readonly column?: number;

  constructor(code: ErrorCode, message: string, details: { line?: number; column?: number; cause?: unknown } = {}) {
    super(message, 'cause' in details ? { cause: details.cause } : undefined);
    this.name = 'AmbrotypeError';
    this.code = code;
    if (details.line) {
      this.line = details.line;
      this.column = details.column;
    }
  }
}

/** Wraps what the engine or the host threw. */
export function causedBy(code: ErrorCode, what: string, cause: unknown): AmbrotypeError {
  return new AmbrotypeError(code, `${what} (${String(cause)})`, { cause });
}

/** A check of the guard's, with the values that it found put into its detail. */
export function refusedBy(
  check: Diagnostic & { readonly detail?: string },
  finding: (index: number) => number,
): AmbrotypeError {
  const lines = check.message.split('\n');
  const detail = check.detail?.replace(/\{(\d+)\}/g, (_, index: string) => String(finding(Number(index))));
  if (detail) lines.splice(1, 0, detail);
  return new AmbrotypeError(check.code, lines.join('\n'), check);
}

export function outOfMemory(bytes: number, purpose: string): AmbrotypeError {
  return new AmbrotypeError('memory', `out of memory: no room for the ${bytes} bytes of ${purpose}`);
}

export function stateOutOfMemory(): AmbrotypeError {
  return new AmbrotypeError('memory', "out of memory: no room for the pipeline's state");
}

/** A kernel that has run out of memory says in its frame what for. */
export function stageOutOfMemory(memory: ArrayBufferLike, frame: number): AmbrotypeError {
  const bytes = new DataView(memory).getFloat64(frame + FRAME_LACKING_BYTES, true);
  const letters = new Uint8Array(memory, frame + FRAME_LACKING_NAME, FRAME_HEADER_BYTES - FRAME_LACKING_NAME);
  return outOfMemory(bytes, `the stage '${String.fromCharCode(...letters.filter(Boolean))}'`);
}

const LONGEST_QUOTE = 40;
const LONGEST_LIST = 8;

function describe(value: unknown, isNested = false): string {
  if (typeof value === 'string') {
    return JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}...` : value);
  }
  if (typeof value === 'bigint') return `${String(value)}n`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  if (Array.isArray(value) && value.length <= LONGEST_LIST && !isNested) {
    return `[${value.map((item) => describe(item, true)).join(', ')}]`;
  }
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  const fields = (value.constructor as { name?: string } | undefined)?.name === 'Object' ? Object.entries(value) : [];
  if (fields.length > 0 && fields.length <= LONGEST_LIST && !isNested) {
    return `{ ${fields.map(([key, item]) => `${key.slice(0, LONGEST_QUOTE)}: ${describe(item, true)}`).join(', ')} }`;
  }
  return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
}

/** Says which argument is wrong, what was wanted and what came. */
export function badArgument(name: string, wanted: string, got: unknown): AmbrotypeError {
  return new AmbrotypeError('argument', `${name} must be ${wanted}, but is ${describe(got)}`);
}

export function unknownName(kind: string, name: string, known: Iterable<string>): AmbrotypeError {
  return new AmbrotypeError('argument', `there is no ${kind} '${name}'; the ${kind}s are: ${[...known].join(', ')}`);
}
