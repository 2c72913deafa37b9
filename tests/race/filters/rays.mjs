// examples/ray_marcher.ambro with its default params, in plain JavaScript.

const { abs, floor, max, min, sqrt } = Math;
const SUN = [0.6, 0.7, -0.4].map((part) => part / Math.hypot(0.6, 0.7, 0.4));
const [ORANGE, LIGHT, DARK, SKY] = [
  [230, 90, 50],
  [220, 220, 210],
  [90, 100, 110],
  [170, 200, 235],
];

function scene(x, y, z) {
  const ball = sqrt(x * x + (y - 1.3) * (y - 1.3) + z * z) - 0.55;
  const outwards = sqrt(x * x + z * z) - 1;
  const ring = sqrt(outwards * outwards + (y - 0.5) * (y - 0.5)) - 0.3;
  const blend = max(0.5 - abs(ball - ring), 0);
  return min(min(ball, ring) - blend * blend * 0.5, y);
}

function shade(out, at, x, y, z, gone, gap) {
  const nx = scene(x + 0.01, y, z) - gap;
  const ny = scene(x, y + 0.01, z) - gap;
  const nz = scene(x, y, z + 0.01) - gap;
  const scale = 1 / sqrt(nx * nx + ny * ny + nz * nz);
  const open = min(max(4 * scene(x + 0.25 * scale * nx, y + 0.25 * scale * ny, z + 0.25 * scale * nz), 0), 1);
  const light = 0.3 * open + 0.7 * max((nx * SUN[0] + ny * SUN[1] + nz * SUN[2]) * scale, 0);
  const paint = y > 0.05 ? ORANGE : (floor(x) + floor(z)) % 2 === 0 ? LIGHT : DARK;
  const t = min(max((gone - 4) / 16, 0), 1);
  const fog = t * t * (3 - 2 * t);
  for (let c = 0; c < 3; c++) out[at + c] = paint[c] * light + (SKY[c] - paint[c] * light) * fog;
}

export function marchRays(width, height) {
  const out = new Uint8ClampedArray(3 * width * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const across = (x + 0.5 - width / 2) / height;
      const up = (height / 2 - y - 0.5) / height - 0.33;
      const dz = 1 / sqrt(across * across + up * up + 1);
      const dx = across * dz;
      const dy = up * dz;
      let gone = 0;
      let gap = 1;
      for (let step = 0; step < 96 && gap > 0.002 && gone < 20; step++) {
        gone += gap;
        gap = scene(gone * dx, 2 + gone * dy, gone * dz - 4);
      }
      shade(out, 3 * (y * width + x), gone * dx, 2 + gone * dy, gone * dz - 4, gone, gap);
    }
  }
  return out;
}
