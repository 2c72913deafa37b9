// The formulas of BT.601, BT.709 and BT.2020, in doubles. Pages import this too.

const SHARES = { 601: [0.299, 0.114], 709: [0.2126, 0.0722], 2020: [0.2627, 0.0593] };

export const ENCODINGS = [601, 709, 2020].flatMap((standard) =>
  [false, true].map((full_range) => ({ standard, full_range })),
);

const levelsOf = (isFull) => (isFull ? [0, 1, 1] : [16, 219 / 255, 224 / 255]);

export function toRgb([y, cb, cr], { standard, full_range }) {
  const [red, blue] = SHARES[standard];
  const [black, lumaScale, chromaScale] = levelsOf(full_range);
  const grey = (y - black) / lumaScale;
  const r = grey + (2 * (1 - red) * (cr - 128)) / chromaScale;
  const b = grey + (2 * (1 - blue) * (cb - 128)) / chromaScale;
  const g = (grey - red * r - blue * b) / (1 - red - blue);
  return [r, g, b].map((value) => Math.min(Math.max(value, 0), 255));
}

export function toYuv([r, g, b], { standard, full_range }) {
  const [red, blue] = SHARES[standard];
  const [black, lumaScale, chromaScale] = levelsOf(full_range);
  const grey = red * r + (1 - red - blue) * g + blue * b;
  const chroma = (value, share) => 128 + (chromaScale * (value - grey)) / (2 * (1 - share));
  return [black + lumaScale * grey, chroma(b, blue), chroma(r, red)];
}
