import type { Work } from './work.js';

const SOURCES = import.meta.glob<string>('../../../examples/*.ambro', {
  query: '?raw',
  import: 'default',
  eager: true,
});

export const EXAMPLES: readonly { label: string; work: Work }[] = Object.entries(SOURCES).map(([path, source]) => ({
  label: path.replace(/.*\/|\.ambro$/g, '').replaceAll('_', ' '),
  work: { source, schedule: '', params: {}, pins: [] },
}));

export const NEW_WORK: Work = {
  source: `// Say what each pixel of out is. Channel c is red, green, blue or alpha.
input  src: u8[w, h, ch]
output out: u8[w, h, ch]

out(x, y, c) = c < 3 ? 255 - src(x, y, c) : src(x, y, c)
`,
  schedule: '',
  params: {},
  pins: [],
};
