// What the compiler asks of its host. See src/support/host.h.

import { now } from '../host.js';

const LEAST_PLAIN_EXPONENT = -4;
const TRAILING_ZEROS = /(\.\d*[1-9])0+$|\.0+$/;

/** As C's `%.*g`, of a finite number that is not negative. */
function toSignificant(value: number, digits: number): string {
  const trim = (text: string): string => text.replace(TRAILING_ZEROS, '$1');
  const [mantissa, power] = value.toExponential(digits - 1).split('e');
  const exponent = Number(power);
  if (exponent >= LEAST_PLAIN_EXPONENT && exponent < digits) return trim(value.toPrecision(digits));
  return `${trim(mantissa)}e${power[0]}${power.slice(1).padStart(2, '0')}`;
}

/** As C's `%.*f` or `%.*g`, except that a tie rounds away from zero, and `f` has an exponent from 1e21. */
export function numberText(conversion: string, precision: number, value: number): string {
  if (value < 0 || Object.is(value, -0)) return `-${numberText(conversion, precision, -value)}`;
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : 'nan';
  return conversion === 'f' ? value.toFixed(precision) : toSignificant(value, precision);
}

export function importsFor(memory: () => WebAssembly.Memory): WebAssembly.Imports {
  const bytesAt = (address: number): Uint8Array => new Uint8Array(memory().buffer, address);
  let tempRet0 = 0;
  const env = {
    getTempRet0: () => tempRet0,
    setTempRet0: (value: number) => (tempRet0 = value),
    milliseconds_now: now,
    read_number(address: number): number {
      const bytes = bytesAt(address);
      return Number(new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))));
    },
    write_number(address: number, conversion: number, precision: number, value: number): number {
      const text = numberText(String.fromCharCode(conversion), precision, value);
      return new TextEncoder().encodeInto(text, bytesAt(address).subarray(0, text.length)).written;
    },
  };
  // The compiler does no I/O: libc reaches for these only to report a failed assertion.
  const giveUp = (): never => {
    throw new Error('an assertion failed');
  };
  return { env, wasi_snapshot_preview1: { proc_exit: giveUp, fd_write: giveUp, fd_seek: giveUp, fd_close: giveUp } };
}
