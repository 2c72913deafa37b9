// Chooses each definition's block, by the model's cost. Producers go first, since the cost of a
// load depends on how they keep their channels.
#include <math.h>

#include "plan/algorithms.h"
#include "plan/cpu/sketch.h"

enum {
  MAX_WIDTH = 64,
  MAX_COPIES = 8,
  MAX_UNROLLED_PLANES = 16,
  MAX_BLOCK_INSTRUCTIONS = 3000,
  OFFERED = 12, // to `tune`
};

// What a block costs beyond its work, as the size at which each would double the time: the ends of
// rows and of strips, compiling, and the rows that all stages of a task must keep. Over the
// workloads of `npm run fit`, the block that these choose takes about 1.07 times as long as the
// best on offer.
static const double doubling_width = 768, doubling_copies = 1024, doubling_instructions = 5000;
static const double doubling_kept_rows = 800;
// An instruction takes about 2 microseconds to compile, which a few runs should repay.
static const double cycles_to_compile = 2000;
// Where the model saw little between a wider block and one of several rows, the wider was faster.
static const double burden_of_unrolling = 0.04;

typedef struct {
  ChannelMode mode;
  BlockShape block;
  Work work;
  double score;
} Candidate;

// The best so far, in order.
typedef struct {
  Planner *p;
  Stage *stage;
  Choice *choice;
  const Definition *definition;
  Candidate best[OFFERED];
  int count;
} Contest;

static void enter(Contest *contest, Candidate candidate) {
  int at = contest->count;
  if (at == OFFERED && contest->best[--at].score <= candidate.score) return;
  contest->count = at + 1;
  for (; at > 0 && contest->best[at - 1].score > candidate.score; at--)
    contest->best[at] = contest->best[at - 1];
  contest->best[at] = candidate;
}

// Those who read one channel at a time must pick it out of the lanes.
static double shuffles_for_readers(const Contest *contest) {
  const Choice *choice = contest->choice;
  const Sites *sites = sites_of(&contest->p->sites, contest->stage);
  double shuffles = 0;
  for (int i = 0; i < sites->count; i++) {
    if (!is_const(sites->items[i].read->args[choice->channel])) continue;
    shuffles += typical_extent(choice, choice->channel) *
                type_bytes(storage_type(contest->stage, 0)) / VECTOR_BYTES;
  }
  return shuffles;
}

// A reader that gathers takes a whole pixel for the price of one channel. So does the reader of
// that reader, unless the one between turns all that it reads.
static void find_cost_apart(Planner *p, const Stage *stage) {
  Choice *choice = choice_of(p, stage);
  const Sites *sites = sites_of(&p->sites, stage);
  double channels = typical_extent(choice, choice->channel);
  for (int i = 0; i < sites->count && channels > 1; i++) {
    const Site *site = &sites->items[i];
    const Choice *reader = choice_of(p, site->reader);
    if (site->read->args[choice->channel] != axis_variable(site->reader, reader->channel)) continue;
    double taps = typical_repeats(p, site->read);
    double each = is_gather(site->read, axis_variable(site->reader, reader->x))
                      ? taps * (channels - 1) * work_weights[WORK_GATHERED_LANES].cycles
                      : fmin(reader->cost_apart, taps * work_weights[WORK_SHUFFLES].cycles);
    choice->cost_apart += each * reader->size.points / choice->size.points;
  }
}

static double points_of(Planner *p, const Stage *stage, const Definition *definition,
                        const Expr *vector) {
  const Choice *choice = choice_of(p, stage);
  double points = vector && vector->variable->begin ? typical_length(p, vector) : 1;
  for (int d = 0; d < stage->dimensions; d++) {
    if (d != choice->channel && is_pure_dimension(stage, definition, d) && !recurs_along(stage, d))
      points *= typical_extent(choice, d);
  }
  return points;
}

static bool try_block(Contest *contest, const Sketch *sketch, ChannelMode mode, BlockShape block) {
  const Choice *choice = contest->choice;
  Estimate estimate = estimate_block(sketch, choice, mode, block);
  if (estimate.instructions > MAX_BLOCK_INSTRUCTIONS && block.copies * block.width > MAX_CHANNELS)
    return false;
  block.cycles = cycles_of(&estimate.work);
  double cycles = block.cycles;
  if (mode == CHANNELS_IN_LANES)
    cycles += shuffles_for_readers(contest) * work_weights[WORK_SHUFFLES].cycles;
  else
    cycles += choice->cost_apart;
  int members =
      block.unrolled == choice->y ? choice_of(contest->p, choice->home.root)->home.members : 0;
  double burden = block.width / doubling_width + block.copies / doubling_copies +
                  estimate.instructions / doubling_instructions +
                  block.copies * members / doubling_kept_rows;
  if (block.copies > 1) burden += burden_of_unrolling;
  double points = points_of(contest->p, contest->stage, contest->definition, block.vector);
  double score = points * cycles * (1 + burden) + estimate.instructions * cycles_to_compile;
  enter(contest, (Candidate){mode, block, estimate.work, score});
  return true;
}

// A block that is longer than its loop is not used, so it leaves room for a short loop to be
// shorter.
static double most_points(const Choice *choice, int d) {
  double extent = typical_extent(choice, d);
  return choice->size.is_fixed[d] || is_long(choice, d) ? extent : fmax(1, extent / 2);
}

static void try_widths(Contest *contest, const Sketch *sketch, ChannelMode mode, BlockShape block,
                       double most) {
  for (block.width = 1; block.width <= fmin(most, MAX_WIDTH); block.width *= 2) {
    if (!try_block(contest, sketch, mode, block)) return;
  }
}

// A guest that has fewer rows than its host would wait too long for a block of them.
static bool keeps_pace(Planner *p, const Choice *choice) {
  const Area *probes = choice->home.probes;
  if (choice->home.takes_single_rows || choice->home.has_unknown_pace) return false;
  if (choice->home.host && choice_of(p, choice->home.host)->home.takes_single_rows) return false;
  return !choice->home.host ||
         fabs(probes[1].lo[choice->y] - probes[0].lo[choice->y]) >= PROBE_STEP;
}

static bool may_unroll(const Contest *contest, int d, int copies) {
  const Choice *choice = contest->choice;
  bool is_whole = choice->size.is_fixed[d] && copies == typical_extent(choice, d);
  bool may_be_many = is_whole || has_dense_rows(contest->p, contest->stage);
  if (copies > most_points(choice, d) || (copies > MAX_COPIES && !may_be_many)) return false;
  if (choice->role.has_panel) return d == choice->y;
  if (d != choice->y) return is_whole || (copies <= MAX_CHANNELS && is_power_of_two(copies));
  // Hosts and their guests take rows in one step, which all of their blocks must divide.
  bool is_alone = !choice->home.host && !choice->home.has_guests;
  return keeps_pace(contest->p, choice) &&
         (is_power_of_two(copies) || (is_alone && copies % 3 == 0));
}

// Where rows take turns, as a mosaic's do, or share what they read, a block of one of each needs
// no tests and does nothing twice. It must be known to start with the first of them.
static int phases_of_rows(const Contest *contest) {
  Planner *p = contest->p;
  const Stage *stage = contest->stage;
  int y = contest->choice->y;
  if (y == NO_AXIS || !stage->port || stage->port->first[y] || has_updates(stage)) return 1;
  int phases = alignment_needed(p->c, stage, code_of(p->result->codes, contest->definition),
                                stage->variables[y], MAX_CHANNELS);
  return may_unroll(contest, y, phases) ? phases : 1;
}

static void try_copies(Contest *contest, const Sketch *sketch, ChannelMode mode, Expr *vector,
                       double most) {
  const Stage *stage = contest->stage;
  int phases = phases_of_rows(contest);
  try_widths(contest, sketch, mode,
             (BlockShape){vector, 1, phases > 1 ? contest->choice->y : NO_AXIS, phases, 0}, most);
  if (phases > 1) return;
  for (int d = 0; d < stage->dimensions; d++) {
    if (stage->variables[d] == vector || d == contest->choice->channel ||
        !is_pure_dimension(stage, contest->definition, d) || recurs_along(stage, d))
      continue;
    for (int copies = 2; copies <= MAX_UNROLLED_PLANES; copies++) {
      if (may_unroll(contest, d, copies))
        try_widths(contest, sketch, mode, (BlockShape){vector, 1, d, copies, 0}, most);
    }
  }
}

static bool is_scan_along(const Contest *contest, const LoopPlan *loops, const Loop *loop) {
  const Inlined *code = code_of(contest->p->result->codes, contest->definition);
  return is_only_ordered_range(loops, loop) &&
         match_scan(contest->p->c, contest->stage, code->site, code->values, loop->range);
}

// An update that does not have x for its own may have a range that moves along it, or else rows.
static void try_vectors(Contest *contest, ChannelMode mode) {
  Planner *p = contest->p;
  Stage *stage = contest->stage;
  const Choice *choice = contest->choice;
  const Definition *definition = contest->definition;
  const LoopPlan *loops = loops_of(p->plan, stage, definition->index);
  Expr *vector = NULL;
  double most = 1;
  if (choice->x != NO_AXIS && is_pure_dimension(stage, definition, choice->x)) {
    vector = stage->variables[choice->x];
    most = recurs_along(stage, choice->x) ? 1 : most_points(choice, choice->x);
  }
  for (int i = 0; i < loops->count && !vector && choice->x != NO_AXIS; i++) {
    Expr *range = loops->loops[i].range;
    if (!range || !uses(definition->site[choice->x], range)) continue;
    if (loops->loops[i].is_ordered && !is_scan_along(contest, loops, &loops->loops[i])) continue;
    vector = range;
    most = typical_length(p, range);
  }
  if (!vector && choice->y != NO_AXIS && is_pure_dimension(stage, definition, choice->y)) {
    Sketch across_rows = sketch_of(p, stage, definition, stage->variables[choice->y]);
    try_widths(contest, &across_rows, mode,
               (BlockShape){stage->variables[choice->y], 1, NO_AXIS, 1, 0},
               most_points(choice, choice->y));
  }
  Sketch sketch = sketch_of(p, stage, definition, vector);
  try_copies(contest, &sketch, mode, vector, most);
}

static bool allows(const Stage *stage, const Choice *choice, ChannelMode mode) {
  if (mode == CHANNELS_UNROLLED) return true;
  if (typical_extent(choice, choice->channel) == 1 || choice->role.is_partial) return false;
  for (int k = 1; k < stage->definitions.count; k++) {
    if (!is_pure_dimension(stage, stage->definitions.items[k], choice->channel)) return false;
  }
  return mode == CHANNELS_IN_LANES || !stage->port || stage->port->strides[choice->channel] != 1;
}

static const Definition *heaviest_definition(Planner *p, const Stage *stage) {
  if (stage->recurrence) return stage->definitions.items[1];
  const Definition *heaviest = stage->definitions.items[0];
  double most = -1;
  for (int k = 0; k < stage->definitions.count; k++) {
    const Definition *definition = stage->definitions.items[k];
    double reads = 1;
    for (int i = 0; i < definition->reads.count; i++)
      reads += typical_repeats(p, definition->reads.items[i].expr);
    reads *= points_of(p, stage, definition, NULL);
    if (reads > most) heaviest = definition;
    most = fmax(most, reads);
  }
  return heaviest;
}

static void adopt(const Contest *contest, const Candidate *winner) {
  Planner *p = contest->p;
  Choice *choice = contest->choice;
  double points = points_of(p, contest->stage, contest->definition, winner->block.vector);
  choice->channels = winner->mode;
  choice->blocks[contest->definition->index] = winner->block;
  choice->cycles += points * winner->block.cycles;
  add_work(&p->result->work, &winner->work, points);
  if (winner->block.unrolled == choice->y) choice->step = MAX(choice->step, winner->block.copies);
}

static const char *describe_block(const Contest *contest, const Candidate *candidate) {
  const BlockShape *block = &candidate->block;
  return format(contest->p->c, "%d x %d %s", block->width, block->copies,
                candidate->mode == CHANNELS_IN_LANES ? "whole pixels" : "points");
}

// Its rival is the model's next best or, where `tune` has found better, the model's best.
static void explain_block(const Contest *contest, int rank) {
  const Candidate *winner = &contest->best[rank];
  const Candidate *rival = &contest->best[rank == 0 ? 1 : 0];
  if (!contest->p->explains || contest->count < 2) return;
  give_reason(contest->p, contest->stage, REASON_BLOCK,
              "asks for blocks of %s, %s: %s would cost %.2f times as much",
              describe_block(contest, winner), rank ? "as tuned" : "which cost least",
              describe_block(contest, rival), rival->score / winner->score);
}

// The heaviest definition settles how the stage keeps its channels.
static void choose_for_stage(Planner *p, Stage *stage) {
  Choice *choice = choice_of(p, stage);
  choice->blocks = NEW_ARRAY(p->c, BlockShape, stage->definitions.count);
  choice->step = MAX(choice->step, 1);
  Contest first = {p, stage, choice, heaviest_definition(p, stage), .count = 0};
  for (ChannelMode mode = 0; mode < CHANNEL_MODES; mode++) {
    choice->channels = mode;
    if (allows(stage, choice, mode)) try_vectors(&first, mode);
  }
  int rank = decide(p, stage, DECISION_BLOCK, first.count);
  adopt(&first, &first.best[rank]);
  explain_block(&first, rank);
  for (int k = 0; k < stage->definitions.count; k++) {
    Contest other = {p, stage, choice, stage->definitions.items[k], .count = 0};
    if (other.definition == first.definition) continue;
    try_vectors(&other, choice->channels);
    adopt(&other, &other.best[0]);
  }
  if (choice->home.host) {
    Choice *host = choice_of(p, choice->home.host);
    host->step = MAX(host->step, choice->step);
  }
}

// A stage at root is written once and read once, and a buffer is one or the other.
static void count_streamed_bytes(Planner *p, const Stage *stage) {
  const Choice *choice = choice_of(p, stage);
  if (!is_in_memory(choice)) return;
  for (int k = 0; k < stage->table.component_count; k++)
    p->result->work.counts[WORK_STREAMED_BYTES] +=
        (stage->port ? 1 : 2) * choice->size.points * type_bytes(storage_type(stage, k));
}

void choose_blocks(Planner *p) {
  for (int i = p->program->stages.count - 1; i >= 0; i--) {
    if (is_computed(p, p->program->stages.items[i]))
      find_cost_apart(p, p->program->stages.items[i]);
  }
  for (int i = 0; i < p->program->stages.count; i++) {
    Stage *stage = p->program->stages.items[i];
    if (is_computed(p, stage)) choose_for_stage(p, stage);
    if (is_computed(p, stage) || is_input(stage)) count_streamed_bytes(p, stage);
  }
}
