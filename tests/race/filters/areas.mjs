// The usual algorithms for edges, areas and distances, in plain JavaScript. Pictures are `{ data, width, height }`.

const { abs, max, min, sqrt } = Math;

/** With a stack for the hysteresis. */
export function canny({ data, width: w, height: h }, low, high) {
  const row = w + 2;
  const [dxs, dys, size] = [w * h, w * h, row * (h + 2)].map((length) => new Int16Array(length));
  for (let y = 0; y < h; y++) {
    const [up, mid, down] = [max(y - 1, 0) * w, y * w, min(y + 1, h - 1) * w];
    for (let x = 0; x < w; x++) {
      const left = x > 0 ? x - 1 : 0;
      const right = x < w - 1 ? x + 1 : x;
      const falling = data[down + right] - data[up + left];
      const rising = data[up + right] - data[down + left];
      const dx = falling + rising + 2 * (data[mid + right] - data[mid + left]);
      const dy = falling - rising + 2 * (data[down + x] - data[up + x]);
      dxs[mid + x] = dx;
      dys[mid + x] = dy;
      size[(y + 1) * row + x + 1] = abs(dx) + abs(dy);
    }
  }
  const state = new Uint8Array(size.length);
  const stack = [];
  for (let y = 0; y < h; y++) {
    for (let x = 0, at = (y + 1) * row + 1; x < w; x++, at++) {
      const own = size[at];
      if (own <= low) continue;
      const dx = dxs[y * w + x];
      const dy = dys[y * w + x];
      const shallow = abs(dx) * 13573;
      let isCrest;
      if (abs(dy) << 15 < shallow) isCrest = own > size[at - 1] && own >= size[at + 1];
      else if (abs(dy) << 15 > shallow + (abs(dx) << 16)) isCrest = own > size[at - row] && own >= size[at + row];
      else {
        const step = (dx ^ dy) < 0 ? row - 1 : row + 1;
        isCrest = own > size[at - step] && own > size[at + step];
      }
      if (isCrest) state[at] = own > high ? 255 : 1;
      if (state[at] === 255) stack.push(at);
    }
  }
  const neighbours = [-row - 1, -row, -row + 1, -1, 1, row - 1, row, row + 1];
  while (stack.length > 0) {
    const at = stack.pop();
    for (const step of neighbours) {
      if (state[at + step] !== 1) continue;
      state[at + step] = 255;
      stack.push(at + step);
    }
  }
  const out = new Uint8Array(w * h);
  for (let y = 0; y < h; y++) {
    for (let x = 0; x < w; x++) out[y * w + x] = state[(y + 1) * row + x + 1] === 255 ? 255 : 0;
  }
  return out;
}

/** Of RGB, with a stack of pixels. */
export function floodSelect({ data, width: w, height: h }, left, top, tolerance) {
  const out = new Uint8Array(w * h);
  const stack = new Int32Array(w * h);
  const [red, green, blue] = data.subarray(3 * (top * w + left));
  let count = 0;
  const visit = (at) => {
    if (out[at] || abs(data[3 * at] - red) > tolerance) return;
    if (abs(data[3 * at + 1] - green) > tolerance || abs(data[3 * at + 2] - blue) > tolerance) return;
    out[at] = 1;
    stack[count++] = at;
  };
  visit(top * w + left);
  while (count > 0) {
    const at = stack[--count];
    if (at >= w) visit(at - w);
    if (at < w * (h - 1)) visit(at + w);
    if (at % w > 0) visit(at - 1);
    if (at % w < w - 1) visit(at + 1);
  }
  return out;
}

/** Felzenszwalb and Huttenlocher's lower envelope of parabolas, after two scans of the columns. */
export function distanceTransform({ data, width: w, height: h }) {
  const gaps = new Int32Array(w * h);
  for (let at = 0; at < w * h; at++) gaps[at] = data[at] ? 0 : at < w ? 32767 : min(gaps[at - w] + 1, 32767);
  for (let at = w * (h - 1) - 1; at >= 0; at--) gaps[at] = min(gaps[at], gaps[at + w] + 1);
  const out = new Float32Array(w * h);
  const [columns, starts, heights] = [new Int32Array(w), new Float64Array(w + 1), new Float64Array(w)];
  for (let y = 0; y < h; y++) {
    let top = -1;
    for (let x = 0; x < w; x++) {
      heights[x] = gaps[y * w + x] ** 2 + x * x;
      let start = -Infinity;
      for (; top >= 0; top--) {
        start = (heights[x] - heights[columns[top]]) / (2 * (x - columns[top]));
        if (start > starts[top]) break;
      }
      columns[++top] = x;
      starts[top] = start;
    }
    starts[top + 1] = Infinity;
    for (let x = 0, k = 0; x < w; x++) {
      while (starts[k + 1] < x) k++;
      out[y * w + x] = sqrt(heights[columns[k]] - 2 * x * columns[k] + x * x);
    }
  }
  return out;
}
