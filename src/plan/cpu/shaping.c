// Gives each definition its loops: tasks, tiles and rows around the block that was chosen for it.
#include "plan/algorithms.h"
#include "plan/cpu/shaper.h"

enum { COPY_WIDTH = 16, PASS_ROWS = 4 };

// A pass that ends in a scan down the columns has one thread. Up to this many cycles for a value,
// memory is the limit, and more threads would gain less than a second pass costs.
static const double most_cycles_alone = 3;

static Shaper begin_shaping(Planner *p, Stage *stage, int k) {
  Choice *choice = choice_of(p, stage);
  Shaper s = {p,
              stage,
              choice,
              stage->definitions.items[k],
              choice->blocks[k],
              begin_chain(p, stage, k),
              .vector = NULL};
  for (int position = 0; position < s.target.plan->depth; position++) {
    const Loop *loop = loop_at(s.target.plan, position);
    if (loop->dimension != NO_LOOP) s.loops[loop->dimension] = loop->name;
  }
  s.vector = s.block.vector ? s.block.vector->variable->name : NULL;
  return s;
}

// `loop` becomes the name of the inner part. Gives the name of the outer one.
static const char *cut(Shaper *s, const char **loop, int factor) {
  const char *outer = unused_loop_name(s->p, s->stage, *loop, "o");
  const char *inner = unused_loop_name(s->p, s->stage, *loop, "i");
  ACT(&s->target, ACTION_SPLIT, NAMED(*loop), NAMED(outer), NAMED(inner), NUMBER(factor));
  *loop = inner;
  return outer;
}

// The loop keeps its name for the outer part. Gives the name of the inner one.
static const char *group_by(Shaper *s, int d, int factor) {
  const char *inner = unused_loop_name(s->p, s->stage, d == s->choice->y ? "row" : "plane", "");
  ACT(&s->target, ACTION_SPLIT, NAMED(s->loops[d]), NAMED(s->loops[d]), NAMED(inner),
      NUMBER(factor));
  return inner;
}

// Where their order is free, those whose steps lie nearest in memory go innermost.
static void place_ranges(Shaper *s) {
  LoopPlan *plan = s->target.plan;
  const char *names[MAX_LOOPS];
  double costs[MAX_LOOPS] = {0};
  int order[MAX_LOOPS];
  int count = 0;
  bool may_sort = s->definition->ranges.count > 1 && !s->choice->role.is_partial &&
                  is_commutative_update(s->p->c, s->stage, s->definition);
  for (int position = 0; position < plan->depth; position++) {
    const Loop *loop = loop_at(plan, position);
    bool is_range = loop->range || (loop->is_ordered && loop->dimension == NO_LOOP);
    if (!is_range || (loop->range && loop->range == s->block.vector)) continue;
    if (may_sort) costs[count] = access_cost(s->p, s->stage, s->definition, loop->range);
    names[count++] = loop->name;
  }
  order_by_cost(costs, count, order);
  for (int i = 0; i < count; i++) place_next(s, names[order[i]]);
}

static void place_block(Shaper *s) {
  if (s->choice->channels != CHANNELS_APART) place_next(s, loop_over(s, s->choice->channel));
  place_next(s, s->copy);
}

static void place_dimensions_but_rows(Shaper *s) {
  for (int d = 0; d < s->stage->dimensions; d++) {
    if (d != s->choice->y) place_next(s, s->loops[d]);
  }
}

// With no vectors, nothing holds x inside the short dimensions whose steps lie nearer in memory.
static void place_nearer_dimensions(Shaper *s) {
  if (s->block.width > 1) return;
  double cost = access_cost(s->p, s->stage, s->definition, s->block.vector);
  for (int d = 0; d < s->stage->dimensions; d++) {
    if (d != s->choice->y &&
        access_cost(s->p, s->stage, s->definition, s->stage->variables[d]) < cost)
      place_next(s, s->loops[d]);
  }
}

static void mark_copies(Shaper *s) {
  const char *channel = loop_over(s, s->choice->channel);
  if (channel && s->choice->channels != CHANNELS_APART)
    ACT(&s->target, s->choice->channels == CHANNELS_IN_LANES ? ACTION_VECTORIZE : ACTION_UNROLL,
        NAMED(channel));
  if (s->copy) ACT(&s->target, ACTION_UNROLL, NAMED(s->copy));
}

static void mark_block(Shaper *s) {
  mark_copies(s);
  if (s->block.width == 1) return;
  LoopPlan *plan = s->target.plan;
  bool is_scan = loop_at(plan, position_of(plan, s->vector))->is_ordered;
  ACT(&s->target, is_scan ? ACTION_SCAN : ACTION_VECTORIZE, NAMED(s->vector),
      NUMBER(s->block.width));
}

// The loops are next to each other, the first inside. Gives the one that runs in parallel.
static const char *make_tasks(Shaper *s, const char *const *loops, int count) {
  const char *task = NULL;
  for (int i = 0; i < count; i++) {
    if (!loops[i]) continue;
    const char *both = task ? unused_loop_name(s->p, s->stage, "tile", "") : loops[i];
    if (task) ACT(&s->target, ACTION_FUSE, NAMED(task), NAMED(loops[i]), NAMED(both));
    task = both;
  }
  if (task) ACT(&s->target, ACTION_PARALLEL, NAMED(task));
  return task;
}

// Whether a dimension goes outside the rows. Guests make all planes of a row at once, so their host
// takes them that way too.
static bool is_outside_rows(const Shaper *s, Traffic traffic, int d) {
  const Choice *choice = s->choice;
  bool is_in_block = d == choice->channel && choice->channels != CHANNELS_APART;
  if (!s->loops[d] || d == choice->x || is_in_block || choice->home.host || choice->home.has_guests)
    return false;
  bool is_dense = s->stage->port && stride_of(s->p, s->stage, d) <= CACHE_LINE_BYTES;
  return d > choice->y && !is_dense && !(traffic.sharing >> d & 1);
}

static void make_copies(Shaper *s) {
  int d = s->block.unrolled;
  if (s->block.copies == 1) return;
  bool is_whole = s->choice->size.is_fixed[d] && s->block.copies == typical_extent(s->choice, d);
  s->copy = is_whole && d != s->choice->y ? s->loops[d] : group_by(s, d, s->block.copies);
}

static bool is_in_lone_pass(const Shaper *s) {
  SharedPass pass = placement_of(s->p->plan, s->stage)->pass;
  return s->definition->index < pass.definitions &&
         !is_pure_dimension(s->stage, s->stage->definitions.items[pass.definitions - 1],
                            pass.dimension);
}

// Of a definition whose vectors run along x.
static void shape_rows(Shaper *s) {
  Choice *choice = s->choice;
  int y = loop_over(s, choice->y) ? choice->y : NO_AXIS;
  bool has_x = s->block.vector == s->stage->variables[choice->x];
  bool unrolls_rows = y != NO_AXIS && s->block.unrolled == y;
  // A block of rows takes as many as any guest asks for.
  if (unrolls_rows && choice->home.has_guests) s->block.copies = choice->step;
  int step = unrolls_rows ? s->block.copies : 1;
  if (choice->home.has_guests) step = choice->step;
  Traffic traffic = traffic_of(s);
  const char *columns = NULL;
  const char *strips = NULL;
  if (is_worth_threads(choice) && !is_in_lone_pass(s)) {
    int width = y == NO_AXIS ? chunk_width(s) : tile_width(s, traffic);
    if (width && has_x) {
      columns = cut(s, &s->loops[choice->x], width);
      s->vector = s->loops[choice->x];
    }
    if (y != NO_AXIS) {
      int rows = strip_rows(s, traffic, step);
      strips = cut(s, &s->loops[y], rows);
      explain_strips(s, rows, columns ? width : 0);
    }
  } else if (!choice->home.host && !is_in_lone_pass(s)) {
    give_reason(s->p, s->stage, REASON_TASKS, "has too little work to share among threads");
  }
  const char *row = y != NO_AXIS && step > 1 && !unrolls_rows ? group_by(s, y, step) : NULL;
  make_copies(s);

  // A range that picks the row runs outside x; any other stays inside, where it needs no memory.
  place_block(s);
  if (!has_x || (choice->y != NO_AXIS && y == NO_AXIS)) place_next(s, s->vector);
  place_ranges(s);
  place_nearer_dimensions(s);
  place_next(s, s->vector);
  for (int d = 0; d < s->stage->dimensions; d++) {
    if (d != y && !is_outside_rows(s, traffic, d)) place_next(s, s->loops[d]);
  }
  place_next(s, row);
  place_next(s, loop_over(s, y));
  place_dimensions_but_rows(s);
  // With guests, down each column first: a thread that takes the next tile keeps its windows
  // sliding.
  const char *tasks[] = {choice->home.has_guests ? strips : columns,
                         choice->home.has_guests ? columns : strips};
  place_next(s, tasks[0]);
  place_next(s, tasks[1]);
  apply_order(s, ACTION_REORDER);
  choice->task_loop = make_tasks(s, tasks, COUNT(tasks));
  choice->guest_loop = y != NO_AXIS ? s->loops[y] : columns;
  mark_block(s);
}

// An update that moves along x by itself takes several rows at once instead.
static void shape_scan(Shaper *s) {
  const Choice *choice = s->choice;
  const char *rows = loop_over(s, choice->y);
  make_copies(s);
  place_block(s);
  place_ranges(s);
  place_dimensions_but_rows(s);
  place_next(s, rows);
  apply_order(s, ACTION_REORDER);
  mark_block(s);
  if (!rows || !is_worth_threads(choice) || is_in_lone_pass(s)) return;
  int rows_in_block = s->block.width * (s->block.unrolled == choice->y ? s->block.copies : 1);
  ACT(&s->target, ACTION_PARALLEL, NAMED(rows), NUMBER(MAX(1, STRIP_ROWS / rows_in_block)));
}

// Each task takes one column of blocks, so that the panel of the matrix stays in cache.
static void shape_product(Shaper *s) {
  Choice *choice = s->choice;
  int width = 1;
  for (int k = 0; k < s->stage->definitions.count; k++) {
    if (s->stage->definitions.items[k]->reads.count) width = MAX(width, choice->blocks[k].width);
  }
  const char *tasks[MAX_STAGE_DIMENSIONS] = {cut(s, &s->loops[choice->x], width)};
  int count = 1;
  make_copies(s);
  place_next(s, s->loops[choice->x]);
  place_block(s);
  place_ranges(s);
  place_next(s, s->loops[choice->y]);
  place_next(s, tasks[0]);
  for (int d = 0; d < s->stage->dimensions; d++) {
    if (!s->loops[d] || is_placed(s, s->loops[d])) continue;
    place_next(s, s->loops[d]);
    tasks[count++] = s->loops[d];
  }
  apply_order(s, ACTION_REORDER);
  choice->guest_loop = make_tasks(s, tasks, count);
  mark_copies(s);
  ACT(&s->target, ACTION_VECTORIZE, NAMED(s->loops[choice->x]));
}

// rfactor added the last dimension of a partial result, and the strips' one before that.
static void shape_partial(Shaper *s) {
  const Stage *stage = s->stage;
  bool is_copies = choice_of(s->p, stage->readers.items[0])->role.is_partial;
  int own = stage->dimensions - 1 - is_copies;
  const char *added = s->loops[stage->dimensions - 1];
  const char *channel = s->choice->channel < own ? loop_over(s, s->choice->channel) : NULL;
  if (s->definition->index > 0) {
    if (is_copies) place_next(s, added);
    place_next(s, channel);
    place_ranges(s);
    for (int d = 0; d < stage->dimensions; d++) place_next(s, s->loops[d]);
    apply_order(s, ACTION_REORDER);
    if (channel) ACT(&s->target, ACTION_UNROLL, NAMED(channel));
    ACT(&s->target, is_copies ? ACTION_UNROLL : ACTION_PARALLEL, NAMED(added));
  }
  if (own > 0 && s->loops[0] && typical_extent(s->choice, 0) >= COPY_WIDTH)
    ACT(&s->target, ACTION_VECTORIZE, NAMED(s->loops[0]), NUMBER(COPY_WIDTH));
}

static void shape_panel(Shaper *s) {
  place_next(s, s->vector);
  for (int d = 0; d < s->stage->dimensions; d++) place_next(s, s->loops[d]);
  apply_order(s, ACTION_REORDER);
  ACT(&s->target, ACTION_VECTORIZE, NAMED(s->vector), NUMBER(MAX_CHANNELS));
}

static void shape_definition(Planner *p, Stage *stage, int k) {
  if (!has_plain_names(loops_of(p->plan, stage, k))) return;
  Shaper s = begin_shaping(p, stage, k);
  const Role *role = &s.choice->role;
  if (k == 0) put_in_place(&s);
  if (role->is_partial) {
    shape_partial(&s);
  } else if (role->panel_of) {
    shape_panel(&s);
  } else if (role->has_panel) {
    shape_product(&s);
  } else if (s.block.vector && s.block.vector != axis_variable(stage, s.choice->y)) {
    shape_rows(&s);
  } else {
    shape_scan(&s);
  }
}

// A large stage's first updates take each strip while it is in the cache.
static void share_first_pass(Planner *p, Stage *stage) {
  const Choice *choice = choice_of(p, stage);
  if (!is_in_memory(choice) || choice->y == NO_AXIS || choice->home.has_guests) return;
  if (choice->role.is_partial || choice->role.has_panel) return;
  int updates = 0;
  for (PassPlace place = PASS_ANYWHERE;
       place == PASS_ANYWHERE && updates + 1 < reading_definitions(stage);) {
    const Definition *update = stage->definitions.items[updates + 1];
    place = place_in_pass(p->c, stage, update, choice->y);
    if (place == PASS_LAST && update->ranges.count > 1) place = PASS_NEVER;
    if (place == PASS_LAST && choice->cycles > most_cycles_alone * choice->size.points)
      place = PASS_NEVER;
    updates += place != PASS_NEVER;
  }
  if (updates == 0) return;
  Target t = begin_chain(p, stage, 0);
  ACT(&t, ACTION_SHARE_PASS, NUMBER(updates), NAMED(stage->variables[choice->y]->variable->name),
      NUMBER(PASS_ROWS));
}

void shape_loops(Planner *p) {
  for (int i = p->program->stages.count - 1; i >= 0; i--) {
    Stage *stage = p->program->stages.items[i];
    if (is_computed(p, stage)) share_first_pass(p, stage);
    for (int k = 0; k < stage->definitions.count && is_computed(p, stage); k++)
      shape_definition(p, stage, k);
  }
}
