// Counts what one block of a definition would do.
#include <math.h>

#include "plan/cpu/sketch.h"

// x86-64 has the fewest: engines keep two of its sixteen.
enum { FREE_REGISTERS = 14 };
// Those that a processor looks ahead over, to find some that do not wait for others.
enum { WINDOW_INSTRUCTIONS = 160, INSTRUCTIONS_PER_CYCLE = 4 };

// Warps took a tenth longer in blocks of 4 pixels than of 8 or 16.
enum { STEPS_OF_PASSES = 24 };
// After a loop that took a vector of steps at a time.
enum { STEPS_TO_COMBINE = 8 };

typedef struct {
  const Choice *choice;
  ChannelMode mode;
  BlockShape block;
  Work hot, cold;
} Counter;

double cycles_of(const Work *work) {
  double cycles = 0;
  for (int kind = 0; kind < WORK_KINDS; kind++)
    cycles += work->counts[kind] * work_weights[kind].cycles;
  return cycles;
}

void add_work(Work *total, const Work *part, double times) {
  for (int kind = 0; kind < WORK_KINDS; kind++) total->counts[kind] += part->counts[kind] * times;
}

static bool varies_with(Variation variation, int d) {
  return d != NO_AXIS && (variation >> d & 1);
}

static double channels_in(const Counter *n, Variation variation, ChannelMode mode) {
  return n->mode == mode && varies_with(variation, n->choice->channel)
             ? typical_extent(n->choice, n->choice->channel)
             : 1;
}

static double points_in(const Counter *n, Variation variation) {
  return variation & ALONG_VECTOR ? n->block.width : 1;
}

static double lanes_of(const Counter *n, Variation variation) {
  return points_in(n, variation) * channels_in(n, variation, CHANNELS_IN_LANES);
}

static double rows_of(const Counter *n, Variation variation) {
  bool is_shared = n->block.unrolled == n->choice->y && (variation & SHARED_BY_ROWS);
  return varies_with(variation, n->block.unrolled) && !is_shared ? n->block.copies : 1;
}

static double copies_of(const Counter *n, Variation variation) {
  return rows_of(n, variation) * channels_in(n, variation, CHANNELS_UNROLLED);
}

static double vectors_for(double lanes, int bytes) {
  return ceil(lanes * bytes / VECTOR_BYTES);
}

// Gives the registers that it holds throughout the hot loop.
static double count_group(Counter *n, const Group *group) {
  double *counts = (group->is_hot ? &n->hot : &n->cold)->counts;
  double lanes = lanes_of(n, group->variation);
  double copies = copies_of(n, group->variation);
  if (lanes == 1 && !group->runs_across) {
    counts[WORK_SCALAR_OPERATIONS] += copies * group->operations;
    return 0;
  }
  double vectors =
      group->runs_across ? lanes * group->bytes / VECTOR_BYTES : vectors_for(lanes, group->bytes);
  counts[WORK_VECTOR_OPERATIONS] += copies * vectors * (group->operations + group->emulations);
  counts[WORK_SHUFFLES] += copies * vectors * group->resizes;
  if (n->mode == CHANNELS_IN_LANES) {
    double pixels = points_in(n, group->variation) * typical_extent(n->choice, n->choice->channel);
    counts[WORK_SHUFFLES] += copies * vectors_for(pixels, group->bytes) * group->broadcasts;
  }
  double held =
      group->held * (group->runs_across && n->mode != CHANNELS_IN_LANES ? MAX_CHANNELS : 1);
  if (!group->is_hot) return held * copies * vectors_for(lanes, group->bytes);
  if (n->block.copies > 1) held += group->kept[n->block.unrolled];
  if (n->mode == CHANNELS_UNROLLED && n->choice->channel != NO_AXIS)
    held += group->kept[n->choice->channel] / copies;
  return held * copies * vectors_for(lanes, group->bytes);
}

// Its lanes lie a few elements apart, so windows are loaded or stored, and shuffled.
static void count_strided(const Counter *n, const Access *access, double times, double *counts) {
  double vectors = vectors_for(lanes_of(n, access->variation), access->bytes);
  double windows =
      vectors_for(points_in(n, access->variation) * fmax(access->step, 1), access->bytes);
  double channels = channels_in(n, access->variation, CHANNELS_UNROLLED);
  if (isinf(access->channel_step)) windows *= channels_in(n, access->variation, CHANNELS_IN_LANES);
  double shared_by = access->pixel > 1 ? channels : 1;
  if (!access->shares_pixel)
    counts[access->is_store ? WORK_STORES : WORK_LOADS] += times * windows / shared_by;
  counts[WORK_SHUFFLES] += times * fmax(vectors, windows);
}

static void count_scattered(const Counter *n, const Access *access, double times, double *counts) {
  double points = points_in(n, access->variation);
  double lanes = lanes_of(n, access->variation);
  if (!access->shares_pixel)
    counts[WORK_LANE_ADDRESSES] +=
        access->repeats * lanes_of(n, access->addressing) * copies_of(n, access->addressing);
  bool takes_pixels = access->pixel > 1 && access->pixel * access->bytes <= VECTOR_BYTES;
  if (!takes_pixels || (access->is_store && n->mode != CHANNELS_IN_LANES)) {
    counts[WORK_GATHERED_LANES] += times * lanes;
    return;
  }
  if (!access->shares_pixel)
    counts[WORK_GATHERED_LANES] +=
        times * points / channels_in(n, access->variation, CHANNELS_UNROLLED);
  if (lanes == points)
    counts[WORK_SHUFFLES] += times * vectors_for(points * access->pixel, access->bytes);
}

// The rows of a block are transposed in registers, and each lane stores a run of them.
static void count_turned(const Counter *n, const Access *access, double *counts) {
  double points = n->block.width;
  double run = n->block.copies * access->pixel;
  counts[WORK_STORES] += points * vectors_for(run, access->bytes);
  counts[WORK_SHUFFLES] += vectors_for(points * run, access->bytes) * log2f((float)points);
  counts[WORK_FAR_LINES] += points;
}

static void count_access(Counter *n, Access access) {
  double *counts = (access.is_hot ? &n->hot : &n->cold)->counts;
  double *transfers = &counts[access.is_store ? WORK_STORES : WORK_LOADS];
  double points = points_in(n, access.variation);
  double lanes = lanes_of(n, access.variation);
  double times = access.repeats * copies_of(n, access.variation);
  double dense_step = lanes / points;
  bool has_dense_channels = dense_step == 1 || access.channel_step == 1;
  if (access.joins_rows && (n->block.unrolled == n->choice->y || n->block.copies == 1)) {
    count_turned(n, &access, counts);
    return;
  }
  if (access.runs_across) {
    double unused = varies_with(access.variation, n->choice->channel) && n->mode != CHANNELS_APART
                        ? 1
                        : access.pixel;
    // Channels that do not stay side by side are picked out of every vector that is loaded.
    if (access.pixel > 1 && n->mode != CHANNELS_IN_LANES)
      counts[WORK_SHUFFLES] += 2 * times * lanes * access.pixel * access.bytes / VECTOR_BYTES;
    *transfers += times * lanes * unused * access.bytes / VECTOR_BYTES;
    double streams = lanes * copies_of(n, access.variation) / access.pixel;
    if (access.starts_stream && isinf(access.step))
      counts[WORK_PARTED_BYTES] += access.repeats * fmax(0, streams - 1) * access.bytes;
  } else if (has_dense_channels && (points == 1 || access.step == dense_step)) {
    *transfers += times * vectors_for(lanes, access.widens ? 2 * access.bytes : access.bytes);
  } else if (points > 1 && access.step * access.bytes <= VECTOR_BYTES) {
    count_strided(n, &access, times, counts);
  } else if (access.is_even && access.pixel == 1) {
    *transfers += times * lanes;
  } else {
    count_scattered(n, &access, times, counts);
  }
  double rows = rows_of(n, access.variation);
  if (!access.shares_pixel)
    counts[WORK_ADDRESSES] += access.repeats * rows / (access.runs_across ? VECTOR_BYTES : 1);
  if (access.starts_stream && n->block.unrolled == n->choice->y)
    counts[WORK_PARTED_BYTES] += (rows - 1) * points * access.pixel * access.bytes;
  if (access.strays && !access.shares_pixel) {
    double lines =
        fmin(points, ceil(points * fmax(access.step, 1) * access.bytes / CACHE_LINE_BYTES));
    counts[WORK_FAR_LINES] += access.repeats * rows * lines;
  }
}

static double instructions_in(const Work *work) {
  double instructions = 0;
  for (WorkKind kind = 0; kind < WORK_INSTRUCTION_KINDS; kind++) instructions += work->counts[kind];
  return instructions;
}

// A chain hides behind the rest of its block, and behind as many later ones as the processor can
// see, unless those wait for it.
static double stalls_in(const Sketch *sketch, const Work *hot) {
  bool are_together = sketch->hot_steps > 0 || sketch->interleaves || sketch->is_recurrence;
  double chains = are_together ? 1 : fmax(1, hot->counts[WORK_STORES]);
  double overlap =
      sketch->is_recurrence ? 1 : 1 + chains * WINDOW_INSTRUCTIONS / fmax(1, instructions_in(hot));
  double cycles = chains * fmax(1, sketch->hot_steps) * sketch->latency / overlap;
  return fmax(0, cycles - instructions_in(hot) / INSTRUCTIONS_PER_CYCLE);
}

Estimate estimate_block(const Sketch *sketch, const Choice *choice, ChannelMode mode,
                        BlockShape block) {
  Counter n = {choice, mode, block, {{0}}, {{0}}};
  double held = 0;
  for (int i = 0; i < sketch->groups.count; i++) held += count_group(&n, &sketch->groups.items[i]);
  for (int i = 0; i < sketch->accesses.count; i++) count_access(&n, sketch->accesses.items[i]);
  n.cold.counts[WORK_LOOP_STEPS] = (sketch->has_passes ? STEPS_OF_PASSES : 1) + sketch->loop_steps;
  double steps = fmax(1, sketch->hot_steps);
  // V8 makes all the loads of a reduction's step before any of its arithmetic.
  if (sketch->hot_steps > 0)
    held += (n.hot.counts[WORK_LOADS] + n.hot.counts[WORK_GATHERED_LANES] / MAX_CHANNELS) / steps;
  n.hot.counts[sketch->hot_steps > 0 ? WORK_LOOP_SPILLS : WORK_SPILLS] =
      instructions_in(&n.hot) * log2f((float)fmax(1, held / FREE_REGISTERS));
  n.cold.counts[WORK_SHUFFLES] +=
      sketch->loops_across * (STEPS_TO_COMBINE + block.width) * block.copies;
  n.hot.counts[sketch->is_recurrence ? WORK_CARRIED_STALLS : WORK_STALLS] =
      stalls_in(sketch, &n.hot);

  Estimate estimate = {.instructions = instructions_in(&n.hot) / steps};
  estimate.instructions +=
      fmin(instructions_in(&n.cold), sketch->nodes * block.width * block.copies);
  double channels = mode == CHANNELS_APART ? typical_extent(choice, choice->channel) : 1;
  double share = sketch->rounds * channels / (block.width * block.copies);
  add_work(&estimate.work, &n.hot, share);
  add_work(&estimate.work, &n.cold, share);
  return estimate;
}
