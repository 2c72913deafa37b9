// The usual algorithms for palettes and dithering, in plain JavaScript. Colours lie side by side, in RGB.

const { ceil, floor, max, min, round } = Math;

const gapTo = (colours, k, r, g, b) =>
  (colours[3 * k] - r) ** 2 + (colours[3 * k + 1] - g) ** 2 + (colours[3 * k + 2] - b) ** 2;

function nearestEntry(palette, r, g, b) {
  let best = 0;
  for (let k = 0, least = Infinity; 3 * k < palette.length; k++) {
    const gap = gapTo(palette, k, r, g, b);
    if (gap >= least) continue;
    least = gap;
    best = k;
  }
  return best;
}

function gridOf({ data, width, height }) {
  const [across, down] = [ceil(width / 256), ceil(height / 256)];
  const [columns, rows] = [floor(width / across), floor(height / down)];
  const points = new Uint8Array(3 * columns * rows);
  for (let at = 0; at < columns * rows; at++) {
    const from = floor(at / columns) * down * width + (at % columns) * across;
    for (let c = 0; c < 3; c++) points[3 * at + c] = data[3 * from + c];
  }
  return points;
}

/** Each new cluster gathers round the furthest point. */
function firstLabels(points, count) {
  const labels = new Uint8Array(points.length / 3);
  const gaps = new Float64Array(labels.length).fill(Infinity);
  for (let label = 0, furthest = 0; label < count; label++) {
    const [r, g, b] = points.subarray(3 * furthest);
    for (let at = 0, most = -1; at < labels.length; at++) {
      const gap = gapTo(points, at, r, g, b);
      if (gap < gaps[at]) labels[at] = label;
      gaps[at] = min(gap, gaps[at]);
      if (gaps[at] > most) furthest = at;
      most = max(most, gaps[at]);
    }
  }
  return labels;
}

function meansOf(points, labels, count) {
  const [totals, sizes] = [new Int32Array(3 * count), new Int32Array(count)];
  for (let at = 0; at < labels.length; at++) {
    sizes[labels[at]]++;
    for (let c = 0; c < 3; c++) totals[3 * labels[at] + c] += points[3 * at + c];
  }
  return totals.map((total, k) => (sizes[floor(k / 3)] ? round(total / sizes[floor(k / 3)]) : points[k % 3]));
}

/** Lloyd's algorithm, on a grid of the pixels. */
export function kmeansPalette(picture, count, turns) {
  const points = gridOf(picture);
  const labels = firstLabels(points, count);
  for (let turn = 0, hasChanged = true; turn < turns && hasChanged; turn++) {
    const means = meansOf(points, labels, count);
    hasChanged = false;
    for (let at = 0; at < labels.length; at++) {
      const label = nearestEntry(means, points[3 * at], points[3 * at + 1], points[3 * at + 2]);
      hasChanged ||= label !== labels[at];
      labels[at] = label;
    }
  }
  return meansOf(points, labels, count);
}

export function inPalette({ data }, palette) {
  const out = new Uint8Array(data.length);
  for (let at = 0; at < data.length; at += 3) {
    const entry = nearestEntry(palette, data[at], data[at + 1], data[at + 2]);
    for (let c = 0; c < 3; c++) out[at + c] = palette[3 * entry + c];
  }
  return out;
}

/** Floyd and Steinberg's, in sixteenths of a level. `choose(wanted, out, at)` writes one pixel. */
function diffused({ data, width, height }, channels, choose) {
  const out = new Uint8Array(data.length);
  const wanted = new Int32Array(channels);
  let [own, below] = [0, 1].map(() => new Int32Array((width + 2) * channels));
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = channels; x <= width * channels; x += channels, at += channels) {
      for (let c = 0; c < channels; c++) wanted[c] = min(max(16 * data[at + c] + ((own[x + c] + 8) >> 4), 0), 4080);
      choose(wanted, out, at);
      for (let c = 0; c < channels; c++) {
        const error = wanted[c] - 16 * out[at + c];
        own[x + channels + c] += 7 * error;
        below[x - channels + c] += 3 * error;
        below[x + c] += 5 * error;
        below[x + channels + c] += error;
      }
    }
    [own, below] = [below, own.fill(0)];
  }
  return out;
}

/** Of a grey picture. */
export function dither(picture, levels) {
  const nearest = Uint8Array.from({ length: 4081 }, (_, wanted) =>
    round((floor((wanted * (levels - 1) + 2040) / 4080) * 255) / (levels - 1)),
  );
  return diffused(picture, 1, (wanted, out, at) => {
    out[at] = nearest[wanted[0]];
  });
}

export const ditherToPalette = (picture, palette) =>
  diffused(picture, 3, (wanted, out, at) => {
    const entry = nearestEntry(palette, (wanted[0] + 8) >> 4, (wanted[1] + 8) >> 4, (wanted[2] + 8) >> 4);
    for (let c = 0; c < 3; c++) out[at + c] = palette[3 * entry + c];
  });
