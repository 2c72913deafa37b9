#include "plan/cpu/sketch.h"

#include <math.h>

#include "analysis/associativity.h"
#include "analysis/dependences.h"

enum { MAX_NODES_TO_SHIFT = 1500, MIN_STRAYING_STEPS = 64 };

// The cycles from a store to the use of what it stored, by way of a lane: a scan along rows took
// 24 for each step, of which 9 were arithmetic.
static const double forwarding_latency = 15;

// From an accumulator to itself. It is more than the 0 of what has none.
static const double no_wait = 0x1p-10;
// Of a register, for a value that lives for part of a step, or that can be loaded again.
static const double brief_share = 0.5;

// x86-64 has no instruction for a product, a minimum or a maximum in 64-bit lanes.
static const double emulated_operations = 7;

// What is known of one node.
typedef struct {
  Variation variation, kept_for;
  int bytes;
  double latency, carried; // from the block's start, and from an accumulator; the last is 0 if none
  bool is_broadcast, is_widened;
  int hot_users; // in the hot loop
} Note;

// What is known of a fold's variables.
typedef struct {
  double repeats, work;
  const Expr *fold;
  bool runs_across;
  // Unrolling copies a fold. Copies of one rank share a loop, and the ranks take turns.
  int copies, turns, last_rank;
} Nesting;

typedef struct {
  Planner *p;
  Stage *stage;
  const Choice *choice;
  Expr *vector, *channel;
  Exprs nodes;
  Map notes, nestings, kinds, ranks;
  Note *constant; // stands for them all
  const Nesting *hot;
  Sketch sketch;
} Sketcher;

static Note *note_of(const Sketcher *s, const Expr *e) {
  return is_const(e) ? s->constant : map_get(&s->notes, e);
}

// The innermost loop that the node is computed in, or NULL.
static Nesting *nesting_of(const Sketcher *s, const Expr *e) {
  Nesting *innermost = NULL;
  for (int i = 0; i < e->free->count; i++) {
    Nesting *nesting = map_get(&s->nestings, e->free->items[i]);
    if (nesting && (!innermost || nesting->repeats > innermost->repeats)) innermost = nesting;
  }
  return innermost;
}

static double steps_of(const Nesting *nesting) {
  return nesting->repeats * nesting->turns / (nesting->runs_across ? VECTOR_BYTES : 1);
}

static double step_along(const Sketcher *s, const Expr *read, const Expr *variable) {
  return memory_step(s->p, stage_read_by(read), read->args, variable);
}

// As lowering will find: its steps lie side by side in memory, and its lanes do not.
static bool runs_across(const Sketcher *s, Expr *loop) {
  Compiler *c = s->p->c;
  if (typical_length(s->p, loop->fold->counter) < MIN_STEPS_ACROSS) return false;
  for (int k = 0; k < loop->fold->count; k++) {
    if (!match_vector_step(c, loop, k, &(Combination){0})) return false;
  }
  Exprs nodes = nodes_of(c, &loop, 1);
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    if (read->op != OP_READ || !uses(read, loop->fold->counter)) continue;
    double step = step_along(s, read, loop->fold->counter);
    if (step > MAX_CHANNELS ||
        (uses(read, s->vector) && step_along(s, read, s->vector) < MAX_CHANNELS * step))
      return false;
  }
  return true;
}

static Nesting *new_nesting(Sketcher *s, Expr *loop) {
  Compiler *c = s->p->c;
  const Fold *fold = loop->fold;
  const Nesting *outer = nesting_of(s, loop);
  double length =
      typical_value(s->p, ir_sub(c, loop->args[1], loop->args[0]), likely_steps(fold->counter));
  Nesting *own = NEW(c, Nesting);
  *own = (Nesting){(outer ? outer->repeats : 1) * fmax(2, length), 0, loop,
                   .runs_across = runs_across(s, loop)};
  map_put(c, &s->nestings, fold->counter, own);
  for (int k = 0; k < fold->count; k++) map_put(c, &s->nestings, fold->accumulators[k], own);
  return own;
}

static void find_nestings(Sketcher *s) {
  for (int i = s->nodes.count - 1; i >= 0; i--) {
    Expr *e = s->nodes.items[i];
    if (e->op != OP_FOLD) continue;
    Nesting *nesting = map_get(&s->nestings, e->fold->counter);
    if (!nesting) nesting = new_nesting(s, e);
    int rank = rank_among(s->p->c, &s->ranks, e, OP_FOLD);
    if (nesting->copies++ > 0 && rank >= nesting->last_rank) continue;
    nesting->turns++;
    nesting->last_rank = rank;
  }
}

static void find_hot_loop(Sketcher *s) {
  double outside = 0;
  for (int i = 0; i < s->nodes.count; i++) {
    const Expr *e = s->nodes.items[i];
    Nesting *nesting = nesting_of(s, e);
    if (!nesting) {
      outside += uses(e, s->vector) ? operation_cost(e) : 0;
      continue;
    }
    nesting->work += nesting->repeats * operation_cost(e);
    if (!s->hot || nesting->work > s->hot->work) s->hot = nesting;
  }
  if (s->hot && s->hot->work < outside) s->hot = NULL;
}

static Variation variation_of(const Sketcher *s, const Expr *e) {
  Variation variation = uses(e, s->vector) ? ALONG_VECTOR : 0;
  for (int d = 0; d < s->stage->dimensions; d++) {
    if (s->stage->variables[d] != s->vector && uses(e, s->stage->variables[d]))
      variation |= 1U << d;
  }
  for (int i = 0; i < e->free->count; i++) {
    const Expr *variable = e->free->items[i];
    const Nesting *nesting =
        variable->variable->accumulates_over ? map_get(&s->nestings, variable) : NULL;
    if (nesting) variation |= variation_of(s, nesting->fold);
  }
  return variation;
}

static int lane_bytes(const Sketcher *s, const Expr *e) {
  if (e->op == OP_FOLD) return 1;
  if (e->type == TYPE_BOOL) return e->count && e->op != OP_READ ? note_of(s, e->args[0])->bytes : 1;
  return type_bytes(narrowest_type(e->type, e->range));
}

// One instruction takes two 16-bit factors to their 32-bit product.
static int operand_bytes(const Sketcher *s, const Expr *e, int bytes) {
  if (e->op != OP_MUL || bytes != 4) return bytes;
  return MAX(note_of(s, e->args[0])->bytes, note_of(s, e->args[1])->bytes) == 2 ? 2 : bytes;
}

static void make_note(Sketcher *s, const Expr *e) {
  Note *note = NEW(s->p->c, Note);
  *note = (Note){variation_of(s, e), .bytes = lane_bytes(s, e)};
  bool is_own_read = e->op == OP_READ && stage_read_by(e) == s->stage;
  if (e->op == OP_VAR && e->variable->accumulates_over) note->carried = no_wait;
  if (is_own_read) note->carried = forwarding_latency;
  for (int i = 0; i < e->count; i++) {
    Note *arg = note_of(s, e->args[i]);
    note->latency =
        fmax(note->latency, arg->latency + (note->variation ? operation_latency(e) : 0));
    if (arg->carried > 0) note->carried = fmax(note->carried, arg->carried + operation_latency(e));
    arg->is_widened |= e->op != OP_READ && operand_bytes(s, e, note->bytes) == 2 * arg->bytes;
    arg->hot_users += s->hot && e->op != OP_READ && e->op != OP_FOLD && nesting_of(s, e) == s->hot;
    if (e->op == OP_READ || !(arg->variation & ALONG_VECTOR)) continue;
    arg->kept_for |= note->variation & ~arg->variation;
    arg->is_broadcast |=
        s->channel && ((note->variation & ~arg->variation) >> s->choice->channel & 1);
  }
  map_put(s->p->c, &s->notes, e, note);
}

// In a stencil, much of what one row computes is also a part of the row before.
static void find_shared_rows(Sketcher *s) {
  Compiler *c = s->p->c;
  Expr *y = axis_variable(s->stage, s->choice->y);
  int reads = 0;
  for (int i = 0; i < s->nodes.count; i++)
    reads += s->nodes.items[i]->op == OP_READ && uses(s->nodes.items[i], y);
  if (reads < 2 || y == s->vector || s->nodes.count > MAX_NODES_TO_SHIFT) return;
  Rewriter shift = {.c = c};
  rewriter_bind(&shift, y, ir_plus(c, y, 1));
  for (int i = 0; i < s->nodes.count; i++) {
    Expr *e = s->nodes.items[i];
    bool is_possible = e->has_read && !e->has_fold && uses(e, y) && !nesting_of(s, e);
    for (int k = 0; k < e->count && is_possible && e->op != OP_READ; k++)
      is_possible = !uses(e->args[k], y) || (note_of(s, e->args[k])->variation & SHARED_BY_ROWS);
    if (!is_possible || !note_of(s, rewrite(&shift, e))) continue;
    note_of(s, e)->variation |= SHARED_BY_ROWS;
  }
  for (int i = 0; i < s->nodes.count; i++) {
    const Expr *e = s->nodes.items[i];
    for (int k = 0; k < e->count && !(note_of(s, e)->variation & SHARED_BY_ROWS); k++) {
      Note *arg = note_of(s, e->args[k]);
      if (arg->variation & SHARED_BY_ROWS) arg->kept_for |= 1U << s->choice->y;
    }
  }
}

static Group *group_for(Sketcher *s, Group kind) {
  for (int i = 0; i < s->sketch.groups.count; i++) {
    Group *group = &s->sketch.groups.items[i];
    if (group->variation == kind.variation && group->bytes == kind.bytes &&
        group->is_hot == kind.is_hot && group->runs_across == kind.runs_across)
      return group;
  }
  PUSH(s->p->c, s->sketch.groups, kind);
  return &s->sketch.groups.items[s->sketch.groups.count - 1];
}

// Whether no access before it differs from it only in these dimensions.
static bool is_first_of_kind(Sketcher *s, Stage *stage, Expr *const *site, int component,
                             unsigned ignored) {
  Compiler *c = s->p->c;
  Expr *rest[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < stage->dimensions; d++)
    rest[d] = ignored >> d & 1 ? ir_i32(c, INT32_MIN) : site[d];
  return set_add(c, &s->kinds,
                 ir_read(c, computed_table(stage), component, rest, stage->dimensions));
}

// Gives the access, for the caller to finish.
static Access *add_access(Sketcher *s, Stage *stage, Expr *const *site, int component) {
  Planner *p = s->p;
  const Choice *choice = choice_of(p, stage);
  int channel = choice->channel;
  Access access = {.bytes = type_bytes(storage_type(stage, component)),
                   .repeats = 1,
                   .step = memory_step(p, stage, site, s->vector),
                   .channel_step = memory_step(p, stage, site, s->channel),
                   .pixel = 1,
                   .is_even = true};
  unsigned in_pixel = 0;
  if (channel != NO_AXIS && stride_of(p, stage, channel) == 1 && !uses(site[channel], s->vector)) {
    in_pixel = 1U << channel;
    access.pixel = typical_extent(choice, channel);
    access.shares_pixel = !is_first_of_kind(s, stage, site, component, in_pixel);
  }
  access.starts_stream = is_in_memory(choice) && choice->x != NO_AXIS &&
                         is_first_of_kind(s, stage, site, component, in_pixel | 1U << choice->x);
  for (int d = 0; d < stage->dimensions; d++) {
    access.is_even &= !isinf(index_step(site[d], s->vector));
    if (uses(site[d], s->vector)) access.addressing |= variation_of(s, site[d]);
  }
  PUSH(p->c, s->sketch.accesses, access);
  return &s->sketch.accesses.items[s->sketch.accesses.count - 1];
}

static void count_read(Sketcher *s, const Expr *read, const Nesting *nesting) {
  Access *access = add_access(s, stage_read_by(read), read->args, (int)read->bits);
  access->variation = note_of(s, read)->variation;
  access->widens = note_of(s, read)->is_widened;
  access->is_hot = nesting == s->hot;
  s->sketch.has_passes |= !nesting && is_gather(read, s->vector);
  if (!nesting) return;
  const Expr *counter = nesting->fold->fold->counter;
  access->repeats = nesting->repeats;
  access->runs_across = nesting->runs_across;
  access->strays = is_far(s->p, read, counter) &&
                   typical_length(s->p, counter) >= MIN_STRAYING_STEPS &&
                   !choice_of(s->p, stage_read_by(read))->role.panel_of;
}

static void count_loop(Sketcher *s, const Expr *loop, double repeats) {
  const Nesting *own = map_get(&s->nestings, loop->fold->counter);
  s->sketch.loop_steps += steps_of(own) / own->copies;
  if (own->runs_across) s->sketch.loops_across += repeats;
}

static int count_resizes(const Sketcher *s, const Expr *e) {
  int bytes = note_of(s, e)->bytes;
  int resizes = 0;
  for (int i = 0; i < e->count && !is_one_of(e->op, ON(READ) | ON(FOLD) | ON(PICK)); i++) {
    const Note *arg = note_of(s, e->args[i]);
    bool widens_as_it_loads = e->args[i]->op == OP_READ && bytes == 2 * arg->bytes;
    resizes += arg->bytes != bytes && (arg->variation & ALONG_VECTOR) && !widens_as_it_loads;
  }
  return resizes;
}

// While the hot loop runs. Its loads are counted with the accesses.
static double registers_for(const Sketcher *s, const Expr *e, bool is_inside) {
  if (!s->hot || e->op == OP_READ) return 0;
  if (is_inside && e->op == OP_VAR) return (double)s->hot->copies / s->hot->turns;
  const Note *note = note_of(s, e);
  int values = note->hot_users > (is_inside ? 1 : 0);
  for (int i = 0; i < e->count && is_inside; i++)
    values += e->args[i]->op == OP_READ && note_of(s, e->args[i])->bytes < note->bytes;
  return values * brief_share / s->hot->turns;
}

static void count_node(Sketcher *s, const Expr *e) {
  const Note *note = note_of(s, e);
  const Nesting *nesting = nesting_of(s, e);
  double repeats = nesting ? nesting->repeats : 1;
  if (e->op == OP_FOLD) count_loop(s, e, repeats);
  bool is_hoisted = !nesting && !(note->variation & ALONG_VECTOR) && s->vector;
  if (is_hoisted) return;
  if (e->op == OP_READ) count_read(s, e, nesting);
  Group *group = group_for(s, (Group){note->variation, note->bytes, nesting == s->hot,
                                      .runs_across = nesting && nesting->runs_across});
  if (e->op != OP_READ) group->operations += repeats * operation_cost(e);
  if (note->bytes == 8 && is_integer(e->type) && is_one_of(e->op, ON(MUL) | ON(MIN) | ON(MAX)))
    group->emulations += repeats * emulated_operations;
  bool is_coordinate = !e->has_read && !is_float(e->type) && note->carried == 0;
  if (is_coordinate) return;
  group->resizes += repeats * count_resizes(s, e);
  group->broadcasts += repeats * note->is_broadcast;
  group->held += registers_for(s, e, group->is_hot);
  for (int d = 0; d < s->stage->dimensions && !nesting; d++)
    group->kept[d] += note->kept_for >> d & 1;
}

// Clear of the borders, where nearly all points lie, a test of coordinates is not made. The arm
// that does more is taken to be the one for there.
static Expr *take_interior_arm(Rewriter *rewriter, Expr *e) {
  const Sketcher *s = rewriter->context;
  if (!e->has_when) return e;
  const Expr *test = e->args[0];
  if (!is_narrowing(e) || test->has_read || ir_is_uniform(test)) return NULL;
  if (test->free->count == 1 && uses(test, s->channel)) return NULL;
  return rewrite(rewriter, e->args[e->args[1]->depth >= e->args[2]->depth ? 1 : 2]);
}

static bool tests_channel(const Sketcher *s) {
  for (int i = 0; i < s->nodes.count; i++) {
    const Expr *e = s->nodes.items[i];
    if (is_comparison(e->op) && e->free->count == 1 && !e->has_read && uses(e, s->channel))
      return true;
  }
  return false;
}

// Where channels are unrolled, a test of the channel leaves each with code of its own. Gives the
// first's.
static Expr **spell_out_channels(Sketcher *s, Expr **values) {
  Compiler *c = s->p->c;
  const Area *region = &s->choice->size.region;
  int count = s->stage->table.component_count;
  Expr **own = NULL;
  Map seen = {0};
  s->nodes = (Exprs){0};
  for (int i = (int)region->hi[s->choice->channel]; i >= (int)region->lo[s->choice->channel]; i--) {
    Rewriter channel = {.c = c};
    rewriter_bind(&channel, s->channel, ir_i32(c, i));
    own = rewrite_all(&channel, values, count);
    for (int k = 0; k < count; k++) collect_nodes(c, &seen, &s->nodes, own[k]);
  }
  return own;
}

static void find_latency(Sketcher *s, Expr **values, bool is_recurrence) {
  Sketch *sketch = &s->sketch;
  const Expr *loop = s->hot ? s->hot->fold : NULL;
  sketch->is_recurrence = is_recurrence && !loop;
  sketch->hot_steps = loop ? steps_of(s->hot) : 0;
  sketch->interleaves = is_long_chain(s->p->c, values[0]);
  for (int k = 0; k < (loop ? loop->fold->count : s->stage->table.component_count); k++) {
    const Note *note = note_of(s, loop ? fold_step(loop, k) : values[k]);
    sketch->latency = fmax(sketch->latency, loop || is_recurrence ? note->carried : note->latency);
  }
}

// A scan shuffles each vector a few times, and combines it with the result.
static void count_prefixes(Sketcher *s, Expr **values) {
  enum { ROUNDS = 3 };
  for (int k = 0; k < s->stage->table.component_count; k++) {
    Group *group = group_for(s, (Group){note_of(s, values[k])->variation,
                                        type_bytes(storage_type(s->stage, k)), .is_hot = !s->hot});
    group->operations += ROUNDS;
    group->resizes += ROUNDS;
  }
  // Each block waits for the last point of the one before.
  s->sketch.loop_steps += forwarding_latency / work_weights[WORK_LOOP_STEPS].cycles;
}

static bool is_ordered_range(const LoopPlan *loops, const Expr *variable) {
  for (int i = 0; i < loops->count; i++) {
    if (loops->loops[i].range == variable) return loops->loops[i].is_ordered;
  }
  return false;
}

Sketch sketch_of(Planner *p, Stage *stage, const Definition *definition, Expr *vector) {
  Compiler *c = p->c;
  const Choice *choice = choice_of(p, stage);
  const Inlined *code = code_of(p->result->codes, definition);
  Sketcher s = {
      p, stage, choice, vector, axis_variable(stage, choice->channel), .sketch = {.rounds = 1}};
  s.constant = NEW(c, Note);
  Expr **values = rewrite_all(&(Rewriter){c, take_interior_arm, &s, {0}}, code->values,
                              stage->table.component_count);
  bool is_along_x = choice->x != NO_AXIS && uses(code->site[choice->x], vector);
  bool folds = definition->ranges.count && reads_only_its_site(c, stage, code->site, values);
  for (int i = 0; i < definition->ranges.count; i++) {
    Expr *range = definition->ranges.items[i];
    if (range == vector) continue;
    folds &= !moves_site(stage, code->site, range);
    if (folds) values = fold_update(c, stage, code->site, values, range);
    if (!folds) s.sketch.rounds *= typical_length(p, range);
  }
  s.nodes = nodes_of(c, values, stage->table.component_count);
  if (choice->channels == CHANNELS_UNROLLED && tests_channel(&s))
    values = spell_out_channels(&s, values);
  s.sketch.nodes = s.nodes.count;
  find_nestings(&s);
  find_hot_loop(&s);
  for (int i = 0; i < s.nodes.count; i++) make_note(&s, s.nodes.items[i]);
  find_shared_rows(&s);
  for (int i = 0; i < s.nodes.count; i++) count_node(&s, s.nodes.items[i]);
  for (int k = 0; k < stage->table.component_count; k++) {
    Access *store = add_access(&s, stage, code->site, k);
    store->variation = ~(Variation)SHARED_BY_ROWS;
    store->is_store = true;
    store->joins_rows = has_dense_rows(p, stage);
    store->is_hot = !s.hot;
    store->shares_pixel = false;
  }
  if (vector && is_ordered_range(loops_of(p->plan, stage, definition->index), vector))
    count_prefixes(&s, values);
  find_latency(&s, values, !is_along_x && s.sketch.rounds > 1);
  return s.sketch;
}
