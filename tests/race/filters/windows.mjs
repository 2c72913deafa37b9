// The usual algorithms for the guided filter, CLAHE and inpainting, in plain JavaScript.

const { floor, max, min } = Math;

/** By running sums. Edges repeat. */
function boxMean(values, w, h, radius) {
  const columns = new Float64Array(w);
  const out = new Float32Array(w * h);
  const share = 1 / (2 * radius + 1) ** 2;
  const rowAt = (y) => min(max(y, 0), h - 1) * w;
  for (let y = -radius - 1; y < radius; y++) {
    for (let x = 0, row = rowAt(y); x < w; x++) columns[x] += values[row + x];
  }
  for (let y = 0; y < h; y++) {
    const [entering, leaving] = [rowAt(y + radius), rowAt(y - radius - 1)];
    for (let x = 0; x < w; x++) columns[x] += values[entering + x] - values[leaving + x];
    let total = 0;
    for (let x = -radius - 1; x < radius; x++) total += columns[min(max(x, 0), w - 1)];
    for (let x = 0; x < w; x++) {
      total += columns[min(x + radius, w - 1)] - columns[max(x - radius - 1, 0)];
      out[y * w + x] = total * share;
    }
  }
  return out;
}

/** Of a grey picture, which is its own guide. `noise` is in levels. */
export function guided({ data, width: w, height: h }, radius, noise) {
  const [levels, squares] = [new Float32Array(data), new Float32Array(w * h)];
  for (let at = 0; at < w * h; at++) squares[at] = data[at] * data[at];
  const [offsets, slopes] = [levels, squares].map((values) => boxMean(values, w, h, radius));
  for (let at = 0; at < w * h; at++) {
    const variance = slopes[at] - offsets[at] * offsets[at];
    slopes[at] = variance / (variance + noise * noise);
    offsets[at] *= 1 - slopes[at];
  }
  const [slope, offset] = [slopes, offsets].map((values) => boxMean(values, w, h, radius));
  const out = new Uint8ClampedArray(w * h);
  for (let at = 0; at < w * h; at++) out[at] = slope[at] * data[at] + offset[at];
  return out;
}

/** Of a grey picture, with a histogram that slides along each row. */
export function clahe({ data, width: w, height: h }, columns, rows, maxSlope) {
  const mirrored = (at, size) => (at < 0 ? -1 - at : at >= size ? 2 * size - 1 - at : at);
  const out = new Uint8Array(w * h);
  const counts = new Int32Array(256);
  const area = columns * rows;
  for (let y = 0; y < h; y++) {
    const starts = Int32Array.from({ length: rows }, (_, j) => mirrored(y + j - (rows >> 1), h) * w);
    const count = (x, change) => {
      for (let j = 0, column = mirrored(x - (columns >> 1), w); j < rows; j++)
        counts[data[starts[j] + column]] += change;
    };
    counts.fill(0);
    for (let x = 0; x < columns - 1; x++) count(x, 1);
    for (let x = 0; x < w; x++) {
      count(x + columns - 1, 1);
      const own = data[y * w + x];
      let upTo = 0;
      for (let level = 0; level <= own; level++) upTo += min(counts[level], maxSlope);
      let all = upTo;
      for (let level = own + 1; level < 256; level++) all += min(counts[level], maxSlope);
      out[y * w + x] = (255 * (upTo + (((own + 1) * (area - all)) >> 8))) / area;
      count(x, -1);
    }
  }
  return out;
}

function relax(values, holes, w, h, turns) {
  const means = new Float32Array(holes.length);
  for (let turn = 0; turn < turns; turn++) {
    for (let k = 0; k < holes.length; k++) {
      const at = holes[k];
      const x = at % w;
      const across = values[x > 0 ? at - 1 : at] + values[x < w - 1 ? at + 1 : at];
      const down = values[at >= w ? at - w : at] + values[at < w * (h - 1) ? at + w : at];
      means[k] = (across + down + values[at]) / 5;
    }
    for (let k = 0; k < holes.length; k++) values[holes[k]] = means[k];
  }
}

function halved(values, known, w, h) {
  const [halfW, halfH] = [(w + 1) >> 1, (h + 1) >> 1];
  const [means, anyKnown] = [new Float32Array(halfW * halfH), new Uint8Array(halfW * halfH)];
  for (let y = 0; y < halfH; y++) {
    for (let x = 0; x < halfW; x++) {
      let total = 0;
      let count = 0;
      for (let k = 0; k < 4; k++) {
        const at = min(2 * y + (k >> 1), h - 1) * w + min(2 * x + (k & 1), w - 1);
        total += known[at] * values[at];
        count += known[at];
      }
      means[y * halfW + x] = total / max(count, 1);
      anyKnown[y * halfW + x] = min(count, 1);
    }
  }
  return [means, anyKnown, halfW, halfH];
}

/** Changes `values`, and visits only the holes. */
function fill(values, known, w, h, levelsLeft) {
  const holes = [];
  for (let at = 0; at < w * h; at++) if (!known[at]) holes.push(at);
  if (levelsLeft === 0) {
    const mean = values.reduce((sum, value, at) => sum + known[at] * value, 0) / max(w * h - holes.length, 1);
    for (const at of holes) values[at] = mean;
  } else {
    const coarse = fill(...halved(values, known, w, h), levelsLeft - 1);
    for (const at of holes) values[at] = coarse[(floor(at / w) >> 1) * ((w + 1) >> 1) + ((at % w) >> 1)];
  }
  relax(values, holes, w, h, levelsLeft === 0 ? 64 : 4);
  return values;
}

/** Of a grey picture, by relaxing a pyramid. */
export function inpaint({ data, width, height }, mask) {
  const known = new Uint8Array(data.length);
  for (let at = 0; at < known.length; at++) known[at] = mask.data[at] ? 0 : 1;
  return new Uint8ClampedArray(fill(new Float32Array(data), known, width, height, 8));
}
