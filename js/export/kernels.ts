// Makes an export's kernels: at most one for each family of layouts, however many buffers there are.

import { CHANNEL, MAX_CHANNELS, denseStrides } from '../buffers/geometry.js';
import { VARIES, classifyAll, createLayouts } from '../buffers/layout.js';
import type { BufferDeclaration, CheckReport, Compiler, GenerateReport, Request, Result } from '../compiler/binding.js';
import type { Arrangement } from './description.js';

/** The most particular come first. `channels` is for the images whose program leaves that open. */
const FAMILIES = [
  { name: 'rgba', isInterleaved: true, channels: 4 },
  { name: 'rgb', isInterleaved: true, channels: 3 },
  { name: 'grey', isInterleaved: true, channels: 1 },
  { name: 'planar', isInterleaved: false, channels: 3 },
  { name: 'planar', isInterleaved: false },
] as const;

export type LayoutName = (typeof FAMILIES)[number]['name'];
export const LAYOUT_NAMES: readonly LayoutName[] = [...new Set(FAMILIES.map(({ name }) => name))];

export interface ExportedKernel extends Result<GenerateReport> {
  readonly layouts: Int32Array;
  /** The fallback has none. */
  readonly arrangements?: readonly Arrangement[];
}

/** Stands for an extent that is too large for a kernel to be made for it. */
const LARGE_EXTENT = 1024;

/** Tables such as `[3, size, size, size]` and `[n, n, n]` are not. */
function mayBeImage({ extents, fixed }: BufferDeclaration): boolean {
  if (extents.length <= CHANNEL || (fixed[0] ?? LARGE_EXTENT) <= MAX_CHANNELS) return false;
  const channels = fixed[CHANNEL];
  return channels === null ? extents.indexOf(extents[CHANNEL]) === CHANNEL : channels <= MAX_CHANNELS;
}

function arrange({ inputs, outputs }: CheckReport, family: Arrangement): Arrangement[] {
  // An output's third extent is known here only if it is fixed, or repeats an input's.
  const open = new Set(inputs.filter(mayBeImage).map(({ extents }) => extents[CHANNEL]));
  return [...inputs, ...outputs].map((buffer) => {
    if (!mayBeImage(buffer)) return { isInterleaved: false };
    const channels = buffer.fixed[CHANNEL] ?? (open.has(buffer.extents[CHANNEL]) ? family.channels : undefined);
    return { isInterleaved: family.isInterleaved && channels !== undefined, channels };
  });
}

/** The layouts that the library would compile for, given dense buffers so arranged. */
function layoutsOf(buffers: readonly BufferDeclaration[], arrangements: readonly Arrangement[]): Int32Array {
  const samples = buffers.map((declaration, index) => {
    const { isInterleaved, channels = LARGE_EXTENT } = arrangements[index];
    const shape = declaration.fixed.map(
      (fixed, dimension) => fixed ?? (dimension === CHANNEL ? channels : LARGE_EXTENT),
    );
    return { declaration, shape, stride: denseStrides(shape, isInterleaved) };
  });
  const layouts = createLayouts(buffers.length);
  classifyAll(samples, layouts);
  return layouts;
}

/** The last kernel is the fallback, which assumes nothing. */
export function makeKernels(
  compiler: Compiler,
  request: Request,
  report: CheckReport,
  wanted: readonly LayoutName[],
): ExportedKernel[] {
  const buffers = [...report.inputs, ...report.outputs];
  const plans = new Map<string, Pick<ExportedKernel, 'layouts' | 'arrangements'>>();
  for (const family of FAMILIES.filter(({ name }) => wanted.includes(name))) {
    const arrangements = arrange(report, family);
    const layouts = layoutsOf(buffers, arrangements);
    plans.set(layouts.join(), { layouts, arrangements });
  }
  const anyLayout = createLayouts(buffers.length).fill(VARIES);
  plans.set(anyLayout.join(), { layouts: anyLayout });
  return [...plans.values()].map((plan) => ({ ...plan, ...compiler.generate({ ...request, layouts: plan.layouts }) }));
}
