// What goes to standard error: errors, warnings and the progress bar.

import type { Diagnostic } from '../errors.js';

const BAR_WIDTH = 30;
const WIPE_LINE = '\r\x1b[K';

let isBarShown = false;

export function hideProgress(): void {
  if (isBarShown) process.stderr.write(WIPE_LINE);
  isBarShown = false;
}

/** Only a terminal gets the bar. */
export function showProgress(fraction: number, label: string): void {
  const { isTTY, columns } = process.stderr;
  if (!isTTY) return;
  const bar = '#'.repeat(Math.round(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '-');
  process.stderr.write(WIPE_LINE + `[${bar}] ${label}`.slice(0, columns > 0 ? columns - 1 : undefined));
  isBarShown = true;
}

export function note(text: string): void {
  hideProgress();
  console.error(text);
}

/** Says which file the message is about, unless it does so itself. */
export function complain(file: string, { message }: Diagnostic): void {
  note(message.startsWith(`${file} `) || message.includes(` ${file} `) ? message : `${file}: ${message}`);
}
