const words = (text: string): readonly string[] => text.trim().split(/\s+/);

export const KEYWORDS = words(
  'input output param const let def import for in if while else div require schedule true false',
);

export const TYPES = words('bool u8 i8 u16 i16 u32 i32 u64 i64 f32 f64');

export const FUNCTIONS = words(`
  repeat_edge repeat_image mirror_image mirror_interior constant_exterior iterate
  sum product minimum maximum argmin argmax min max clamp mux
  abs absd sqrt floor ceil trunc round fract lerp is_nan popcount leading_zeros trailing_zeros pi
  dot length sign smoothstep dimensions
  exp log exp2 log2 pow sin cos tan asin acos atan atan2 tanh cbrt hypot fast_exp fast_log fast_pow random
  as_i32 as_u32 as_f32 is_const is_byte_input tuple
`);

export const TECHNIQUES = words(
  'unrolled_reductions tables gather_passes vector_reductions skipping column_tables registers interleaving',
);

/** The arguments of each, and what it does. */
export const DIRECTIVES: Readonly<Record<string, readonly [string, string]>> = {
  compute_inline: ['()', 'Compute the stage afresh wherever it is read.'],
  compute_root: ['()', 'Compute all of the stage before its readers begin.'],
  compute_at: ['(stage, loop)', 'Compute what one iteration of that loop needs.'],
  store_root: ['()', 'Keep the stage outside all loops, so that it slides.'],
  store_at: ['(stage, loop)', 'Keep the stage for one iteration of that loop.'],
  split: ['(loop, outer, inner, n)', 'Cut one loop in two.'],
  fuse: ['(inner, outer, loop)', 'Join two loops.'],
  tile: ['(x, y, xi, yi, nx, ny)', 'Visit the stage in rectangles.'],
  reorder: ['(innermost, ...)', 'Change the order of the loops.'],
  reorder_storage: ['(innermost, ...)', "Change the stage's layout in memory."],
  vectorize: ['(loop, n)', 'Compute n points with each instruction.'],
  unroll: ['(loop, n)', 'Write out n iterations.'],
  parallel: ['(loop, n)', 'Share the loop among threads, n iterations to a task.'],
  update: ['(k)', 'Apply what follows to update k.'],
  rfactor: ['(range, variable, name)', 'Split a reduction into parts and a merge.'],
  separate: ['(range, name)', "Compute a window's terms once, in a new stage."],
  running: ['(range, name)', 'Take each window from the one before it.'],
  ladder: ['(range, name)', "Take a window's extreme from those of shorter ones."],
  share_taps: ['(variable, name)', 'Resample each row of the source once, in a new stage.'],
  scan: ['(range, n)', 'Scan n points with each instruction.'],
  share_pass: ['(updates, variable, n)', 'Make the first updates in one pass over strips of n.'],
  wrap: ['(reader, name)', 'Have one reader go through a new stage.'],
  specialize: ['(condition)', 'Apply what follows when the condition holds.'],
  without: ['(technique, ...)', 'Turn off something that the compiler does by itself.'],
};
