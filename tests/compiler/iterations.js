/** A program that gives each point this value of `f`, the state, at each turn. */
export const repeating = (value, turns, before = '') => `input src: u8[w, h]; output out: i32[w, h]
  ${before}
  def step(f) = { g(x, y) = ${value}; g }
  let turned = iterate(step, src, ${turns})
  out(x, y) = turned(x, y)`;

export const SPREAD = repeating('max(f(x, y), f(x - 1, y), f(x + 1, y), f(x, y - 1), f(x, y + 1))', 2e9);
export const ENDLESS = repeating('(f(x, y) + 1) & 255', 'turns', 'param turns: i32');
