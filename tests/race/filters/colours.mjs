// The usual algorithms for palettes and dithering, in plain JavaScript. Colours lie side by side, in RGB.

const { ceil, floor, fround, log2, max, min, round } = Math;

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

const BINS = 65536;

const SPREAD = Int32Array.from({ length: 256 }, (_, level) => parseInt(level.toString(2), 8));
const interleaved = (data, at) => (SPREAD[data[at + 1]] << 2) | (SPREAD[data[at]] << 1) | SPREAD[data[at + 2]];

/** The bins in use: each one's weight, and its colour by Boyer and Moore's vote. The more coarse cells, the wider the bins. */
function histogramOf({ data }) {
  const ranks = new Int32Array(BINS + 1);
  for (let at = 0; at < data.length; at += 3) ranks[(interleaved(data, at) >> 8) + 1] = 1;
  for (let cell = 0; cell < BINS; cell++) ranks[cell + 1] += ranks[cell];
  const dropped = max(ceil(log2(ranks[BINS] / 256)), 0);
  const [masses, leaders, leads] = [0, 1, 2].map(() => new Int32Array(BINS));
  for (let at = 0; at < data.length; at += 3) {
    const code = interleaved(data, at);
    const bin = ((ranks[code >> 8] << 8) | (code & 255)) >> dropped;
    const colour = data[at] | (data[at + 1] << 8) | (data[at + 2] << 16);
    masses[bin]++;
    if (leads[bin] === 0) leaders[bin] = colour;
    leads[bin] += leaders[bin] === colour ? 1 : -1;
  }
  const used = leaders.filter((_, bin) => masses[bin] > 0);
  const points = new Uint8Array(3 * used.length).map((_, at) => used[floor(at / 3)] >> (8 * (at % 3)));
  return { points, masses: masses.filter((mass) => mass > 0) };
}

/** Each new cluster gathers round the bin that those so far serve worst. */
function firstLabels({ points, masses }, count) {
  const labels = new Uint8Array(points.length / 3);
  const gaps = new Float64Array(labels.length).fill(3 * 256 * 256);
  for (let label = 0; label < count; label++) {
    let worst = 0;
    for (let at = 0, most = -1; at < labels.length; at++) {
      const loss = fround(masses[at] * gaps[at]);
      if (loss > most) worst = at;
      most = max(most, loss);
    }
    const [r, g, b] = points.subarray(3 * worst);
    for (let at = 0; at < labels.length; at++) {
      const gap = gapTo(points, at, r, g, b);
      if (gap < gaps[at]) labels[at] = label;
      gaps[at] = min(gap, gaps[at]);
    }
  }
  return labels;
}

function meansOf({ points, masses }, labels, count) {
  const [totals, sizes] = [new Float32Array(3 * count), new Float32Array(count)];
  for (let at = 0; at < labels.length; at++) {
    sizes[labels[at]] += masses[at];
    for (let c = 0; c < 3; c++) totals[3 * labels[at] + c] += fround(masses[at] * points[3 * at + c]);
  }
  return Uint8ClampedArray.from(totals, (total, k) =>
    sizes[floor(k / 3)] ? fround(total / sizes[floor(k / 3)]) : points[k % 3],
  );
}

/** Lloyd's algorithm, on a histogram of the pixels. */
export function kmeansPalette(picture, count, turns) {
  const histogram = histogramOf(picture);
  const { points } = histogram;
  const labels = firstLabels(histogram, count);
  for (let turn = 0, hasChanged = true; turn < turns && hasChanged; turn++) {
    const means = meansOf(histogram, labels, count);
    hasChanged = false;
    for (let at = 0; at < labels.length; at++) {
      const label = nearestEntry(means, points[3 * at], points[3 * at + 1], points[3 * at + 2]);
      hasChanged ||= label !== labels[at];
      labels[at] = label;
    }
  }
  return meansOf(histogram, labels, count);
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
