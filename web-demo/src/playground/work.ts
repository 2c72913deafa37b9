// What the user makes, and its form in links and in storage. docs/playground.md describes the link.

export type ParamValues = Readonly<Partial<Record<string, number | boolean>>>;

export interface Work {
  readonly source: string;
  /** The inside of a `schedule { }` block. If it is blank, the compiler chooses. */
  readonly schedule: string;
  readonly params: ParamValues;
  /** Schedules to compare. */
  readonly pins: readonly string[];
}

export const LINK_PREFIX = '#v1=';
const MOST_LINK_BYTES = 1 << 20;
const LONGEST_TITLE = 48;

const isText = (value: unknown): value is string => typeof value === 'string';

export function toWork(value: unknown): Work {
  const { source, schedule = '', params = {}, pins = [] } = value as Record<string, unknown>;
  const isScalar = (param: unknown): boolean => typeof param === 'boolean' || Number.isFinite(param);
  const areParams = params instanceof Object && Object.values(params).every(isScalar);
  if (!isText(source) || !isText(schedule) || !areParams || !Array.isArray(pins) || !pins.every(isText)) {
    throw new Error('it does not hold a program');
  }
  return { source, schedule, params: params as ParamValues, pins };
}

export function isSameWork(first: Work, second: Work): boolean {
  return first.source === second.source && JSON.stringify(first) === JSON.stringify(second);
}

/** An algorithm or a schedule is known by the start of its first line. */
export function titleOf(text: string): string {
  const [line] = text.trim().split('\n', 1);
  return line.length > LONGEST_TITLE ? `${line.slice(0, LONGEST_TITLE)}…` : line;
}

/** Gives a URL's fragment. */
export async function toLink(work: Work): Promise<string> {
  const json = new Blob([JSON.stringify(work)]);
  if (json.size > MOST_LINK_BYTES) throw new Error('This work has over 1 MB of text, which a link cannot hold.');
  const deflated = json.stream().pipeThrough(new CompressionStream('deflate'));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return LINK_PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

async function inflate(base64url: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64url.replaceAll('-', '+').replaceAll('_', '/')), (c) => c.charCodeAt(0));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate')).getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let length = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    length += next.value.length;
    if (length > MOST_LINK_BYTES) throw new RangeError('too long');
    chunks.push(next.value);
  }
  return new Blob(chunks).text();
}

export async function fromLink(fragment: string): Promise<Work> {
  if (!fragment.startsWith(LINK_PREFIX) && /^#v\d+=/.test(fragment)) {
    throw new Error('This link was made by a newer version of the playground.');
  }
  try {
    return toWork(JSON.parse(await inflate(fragment.slice(LINK_PREFIX.length))));
  } catch (cause) {
    const fault = cause instanceof RangeError ? 'holds over 1 MB of text' : 'is damaged or cut short';
    throw new Error(`This link ${fault}, so it was not opened.`, { cause });
  }
}
