// Resolutions, which are held in pixels an inch.

/** Across, and down. */
export type Resolution = readonly [number, number];

export const CM_PER_INCH = 2.54;
/** The units of TIFF and EXIF. */
export const UNIT = { none: 1, inch: 2, centimetre: 3 };

export function resolutionIn(unit: number, across: number, down: number): Resolution | undefined {
  if (unit === UNIT.inch) return [across, down];
  return unit === UNIT.centimetre ? [CM_PER_INCH * across, CM_PER_INCH * down] : undefined;
}

/** One pixel to the millimetre, which libvips writes when it is given none. */
const LIBVIPS_UNKNOWN = 25.4;
/** A PNG counts whole pixels to the metre, so 300 an inch comes back as 299.9994. */
const TOLERANCE = 0.02;

/** Gives nothing for a mere stand-in. */
export function statedResolution(resolution: Resolution): Resolution | undefined {
  const isNear = (a: number, b: number): boolean => Math.abs(a - b) < TOLERANCE;
  const [across, down] = resolution.map((dots) => (isNear(dots, Math.round(dots)) ? Math.round(dots) : dots));
  const isStated = [across, down].every((dots) => dots > 1 && Number.isFinite(dots) && !isNear(dots, LIBVIPS_UNKNOWN));
  return isStated ? [across, isNear(across, down) ? across : down] : undefined;
}

/** `isReshaped` says that pixels have been stretched or slanted, after which oblong ones have no known size. */
export function resolutionAfter(
  resolution: Resolution | undefined,
  { isTransposed, isReshaped }: { readonly isTransposed?: boolean; readonly isReshaped?: boolean },
): Resolution | undefined {
  if (!resolution) return undefined;
  const [across, down] = resolution;
  if (isReshaped && across !== down) return undefined;
  return isTransposed ? [down, across] : resolution;
}
