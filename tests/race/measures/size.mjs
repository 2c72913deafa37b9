import { PARTS, sizeOf } from '../size.mjs';
import { plain } from '../table.mjs';

export function measure() {
  const rows = Object.fromEntries(Object.entries(PARTS).map(([name, files]) => [name, sizeOf(files)]));
  const columns = { plain: ['plain', plain], gzipped: ['gzipped', plain] };
  return { title: 'Size in KB of 1,000 bytes, each file gzipped alone.', columns, rows };
}
