// Opens a definition's loops, and computes other stages inside them.
#include "lower/nest/nest.h"

#include "ir/affine.h"

// A loop that is too long to vectorize runs serially if it is a buffer's third extent.
static bool is_wide_third_extent(const Nest *n, int index) {
  const Expr *extent = loop_extent(n, index);
  const Program *program = n->l->program;
  if (n->plan->loops[index].dimension == 2) return true;
  for (int i = 0; i < program->inputs.count; i++) {
    const Port *port = program->inputs.items[i];
    if (port->dimensions > 2 && ir_depends_on(extent, port->extents[2])) return true;
  }
  return false;
}

static const char *plain_name(const Nest *n, int index) {
  const Loop *loop = &n->plan->loops[index];
  return loop->name[0] == '.' ? plain_name(n, loop->parent) : loop->name;
}

const char *loop_label(const Nest *n, int index) {
  bool is_unnamed = n->plan->loops[index].name[0] == '.';
  return format(n->l->c, "%s.%s%s", stage_name(n->stage), plain_name(n, index),
                is_unnamed ? ".inner" : "");
}

// The most iterations that the loop can have, or 0 if there is no useful bound.
int fixed_extent(const Nest *n, int loop) {
  Nest closed = *n;
  closed.bound = 0;
  double bound = tight_upper_bound(loop_extent(&closed, loop));
  return bound < 0x1p20 ? (int)MAX(bound, 1) : 0;
}

static bool may_exceed_limits(const Nest *n) {
  double lanes = 1;
  double copies = n->l->copies;
  for (int position = 0; position < n->plan->depth; position++) {
    int index = n->plan->order[position];
    if (n->plan->loops[index].kind == LOOP_VECTOR) lanes *= MAX(1, fixed_extent(n, index));
    if (n->plan->loops[index].kind == LOOP_UNROLLED) copies *= MAX(1, fixed_extent(n, index));
  }
  return lanes > MAX_VECTOR_LANES || copies_of_code(copies, lanes) > MAX_UNROLLED_COPIES;
}

static bool is_widened(const Nest *n, int index) {
  const Loop *loop = &n->plan->loops[index];
  if (loop->kind != LOOP_VECTOR && loop->kind != LOOP_UNROLLED) return false;
  bool has_width = loop->parent != NO_LOOP && n->plan->loops[loop->parent].inner == index;
  // A region may loosen or hide the bound that the whole output gives the loop.
  if (!has_width && n->l->program->has_regions && !is_const(loop_extent(n, index))) {
    bool copies_guests =
        loop->kind == LOOP_UNROLLED && placement_of(n->l->plan, n->stage)->guests.count;
    return fixed_extent(n, index) && !copies_guests && !may_exceed_limits(n);
  }
  if (fixed_extent(n, index)) return true;
  if (has_width)
    fail(n->l->c, "limit", loop->span,
         "loop '%s' of '%s' would make too much code\nuse a smaller factor", plain_name(n, index),
         stage_name(n->stage));
  if (is_wide_third_extent(n, index)) return false;
  const char *directive = loop->kind == LOOP_VECTOR ? "vectorize" : "unroll";
  fail(n->l->c, "schedule", loop->span,
       "loop '%s' of '%s' has no constant bound on its extent\ngive a width, as in %s(%s, 8)",
       loop->name, stage_name(n->stage), directive, loop->name);
}

// How many loops lie around the place where a stage at this loop goes.
static int level_of(const Nest *n, Level at) {
  int position = at.stage == n->stage ? position_of(n->plan, at.loop) : NO_LOOP;
  if (position == NO_LOOP) return NO_LOOP;
  int level = 0;
  for (int i = position; i < n->plan->depth; i++) level += !has_loop(n->vectors, n->plan->order[i]);
  return level;
}

int deepest_guest_level(const Nest *n) {
  int deepest = 0;
  Stages guests = placement_of(n->l->plan, n->stage)->guests;
  for (int i = 0; i < guests.count; i++) {
    int level = level_of(n, placement_of(n->l->plan, guests.items[i])->compute);
    deepest = MAX(deepest, level);
  }
  return deepest;
}

static void arrange_loops(Nest *n) {
  const LoopPlan *plan = n->plan;
  for (int position = 0; position < plan->depth; position++) {
    int index = plan->order[position];
    if (!is_widened(n, index)) continue;
    bool is_scan = plan->loops[index].kind == LOOP_VECTOR && plan->loops[index].is_ordered;
    if (is_scan && !find_scan(n, index)) continue;
    *(plan->loops[index].kind == LOOP_VECTOR ? &n->vectors : &n->unrolled) |= 1U << index;
  }
  for (int is_vector = 0; is_vector < 2; is_vector++) {
    n->block_start = n->depth;
    for (int position = plan->depth - 1; position >= 0; position--) {
      if (has_loop(n->vectors, plan->order[position]) == is_vector)
        n->order[n->depth++] = plan->order[position];
    }
  }
  n->block = n->vectors;
  int deepest = deepest_guest_level(n);
  while (n->block_start > deepest) {
    int index = n->order[n->block_start - 1];
    if (!has_loop(n->unrolled, index) || plan->loops[index].is_ordered) break;
    n->block |= 1U << index;
    n->block_start--;
  }
}

static Stages produce_guests(Nest *n, int level, Stmts *out) {
  Lowering *l = n->l;
  Stages guests = placement_of(n->l->plan, n->stage)->guests;
  Stages here = {0};
  for (int i = 0; i < guests.count; i++) {
    const Placement *placement = placement_of(n->l->plan, guests.items[i]);
    if (placement->has_store_level && level_of(n, placement->store) == level)
      state_of(l, guests.items[i])->store_depth = l->loop_depth;
    if (level_of(n, placement->compute) == level) PUSH(l->c, here, guests.items[i]);
  }
  if (here.count == 0) return here;

  Regions regions = {l->c, .is_guarded = true, .lowest_index = here.items[here.count - 1]->index};
  regions.follows_mirrors = l->program->has_regions;
  Intervals intervals = {.c = l->c};
  for (int i = 0; i < n->plan->count; i++) {
    if (!loop_variable(n, i)) continue;
    Interval covered = loop_interval(n, i);
    set_interval(&intervals, loop_variable(n, i), covered.lo, covered.hi);
  }
  need_reads(&regions, &intervals, n->stage, n->definition, ir_bool(l->c, true));
  produce_stages(l, &regions, here, n->stage->index, out);
  return here;
}

Stmt *begin_loop(Lowering *l, const Stage *stage, const char *name, Expr *count, Stmts *out) {
  Compiler *c = l->c;
  if (++l->loop_depth > MAX_LOOP_DEPTH)
    fail(c, "limit", stage->span, "'%s' lies inside over %d loops\ncompute it further out",
         stage_name(stage), MAX_LOOP_DEPTH);
  Stmt *loop = add_stmt(c, out, STMT_LOOP);
  loop->max_count = MAX(1, tight_upper_bound(count));
  Range range = range_between(0, MIN(loop->max_count - 1, 0x1p50));
  loop->variable = ir_variable(c, name, TYPE_I64, range);
  loop->variable->variable->loop_depth = l->loop_depth;
  loop->value = ir_i64(c, 0);
  loop->count = count;
  loop->step = 1;
  if (l->options.loops) loop->label = format(c, "%s in 0..%s", name, ir_text(c, count));
  return loop;
}

Stmt *open_loop(Nest *n, int index, Expr *count, Stmts *out) {
  Lowering *l = n->l;
  Stmt *loop = begin_loop(l, n->stage, l->options.loops ? loop_label(n, index) : "i", count, out);
  bind_loop(n, index, loop->variable);
  return loop;
}

void begin_tasks(Lowering *l, const Stage *stage, Stmt *loop) {
  loop->is_parallel = l->is_in_parallel = true;
  trace_event(l, TRACE_TASK, stage, &loop->body);
}

void end_tasks(Lowering *l, const Stage *stage, Stmt *loop) {
  if (!loop->is_parallel) return;
  trace_event(l, TRACE_TASK_END, stage, &loop->body);
  l->is_in_parallel = false;
}

void close_loop(Nest *n, int index) {
  n->l->loop_depth--;
  bind_loop(n, index, NULL);
}

static void lower_level(Nest *n, int level, Stmts *out);

static void lower_loop_body(Nest *n, int level, Stmts *out) {
  LoopSet unbound = ~n->bound & ~n->in_registers;
  lower_level(n, level + 1,
              add_if(n->l->c, out, all_inside_tails(n, 1U << n->order[level], unbound)));
}

void check_copies(const Nest *n, int index, double copies) {
  if (copies > MAX_UNROLLED_COPIES)
    fail(n->l->c, "limit", n->plan->loops[index].span,
         "loop '%s' of '%s' would make over %d copies of its body\nuse a smaller factor",
         plain_name(n, index), stage_name(n->stage), MAX_UNROLLED_COPIES);
}

static void lower_unrolled(Nest *n, int level, Stmts *out) {
  Lowering *l = n->l;
  Compiler *c = l->c;
  int index = n->order[level];
  int copies = fixed_extent(n, index);
  Expr *extent = loop_extent(n, index);
  double outer_copies = l->copies;
  l->copies *= copies;
  check_copies(n, index, l->copies);
  l->loop_depth++;
  for (int i = 0; i < copies; i++) {
    Stmt *copy = add_stmt(c, out, STMT_GROUP);
    if (l->options.loops) copy->label = format(c, "unrolled %s = %d", loop_label(n, index), i);
    bind_loop(n, index, ir_i64(c, i));
    lower_loop_body(n, level,
                    i ? add_if(c, &copy->body, ir_lt(c, ir_i64(c, i), extent)) : &copy->body);
  }
  close_loop(n, index);
  l->copies = outer_copies;
}

bool asks_for_threads(const Plan *whole, const Stage *stage) {
  for (int k = 0; k < stage->definitions.count; k++) {
    for (LoopPlan *plan = loops_of(whole, stage, k); plan; plan = plan->next) {
      for (int position = 0; position < plan->depth; position++) {
        if (loop_at(plan, position)->kind == LOOP_PARALLEL) return true;
      }
    }
  }
  Stages guests = placement_of(whole, stage)->guests;
  for (int i = 0; i < guests.count; i++) {
    if (asks_for_threads(whole, guests.items[i])) return true;
  }
  return false;
}

static bool has_parallel_loop_inside(const Nest *n, int level) {
  for (int inner = level + 1; inner < n->depth; inner++) {
    if (n->plan->loops[n->order[inner]].kind == LOOP_PARALLEL) return true;
  }
  Stages guests = placement_of(n->l->plan, n->stage)->guests;
  for (int i = 0; i < guests.count; i++) {
    bool is_inside = level_of(n, placement_of(n->l->plan, guests.items[i])->compute) > level;
    if (is_inside && asks_for_threads(n->l->plan, guests.items[i])) return true;
  }
  return false;
}

// Of nested parallel loops only one makes tasks: the outermost that is not short. This must be
// settled before the body, whose storage belongs to a thread only inside a task.
static bool makes_tasks(const Nest *n, int level, const Stmt *loop) {
  if (n->plan->loops[n->order[level]].kind != LOOP_PARALLEL || n->l->is_in_parallel) return false;
  return loop->max_count > FEW_ITERATIONS || !has_parallel_loop_inside(n, level);
}

static void lower_loop(Nest *n, int level, Stmts *out) {
  Lowering *l = n->l;
  int index = n->order[level];
  Expr *count = loop_extent(n, index);
  if (has_loop(n->unrolled, index)) {
    lower_unrolled(n, level, out);
    return;
  }
  bool is_around_block = level + 1 == n->block_start && deepest_guest_level(n) <= level;
  if (is_around_block && lower_row(n, out)) return;
  Stmt *loop = open_loop(n, index, count, out);
  if (makes_tasks(n, level, loop)) begin_tasks(l, n->stage, loop);
  lower_loop_body(n, level, &loop->body);
  end_tasks(l, n->stage, loop);
  close_loop(n, index);
}

// A trace shows each task starting afresh, as it does whenever another thread takes it.
static void trace_discards(Nest *n, int level, Stmts *out) {
  Stages guests = placement_of(n->l->plan, n->stage)->guests;
  for (int i = 0; i < guests.count; i++) {
    const Placement *placement = placement_of(n->l->plan, guests.items[i]);
    if (level_of(n, placement->has_store_level ? placement->store : placement->compute) != level)
      continue;
    trace_event(n->l, TRACE_DISCARD, guests.items[i], out);
    forget_windows(n->l, guests.items[i], out);
  }
}

static void lower_level(Nest *n, int level, Stmts *out) {
  Stages guests = produce_guests(n, level, out);
  if (level == n->block_start) {
    lower_block(n, out);
  } else {
    lower_loop(n, level, out);
  }
  for (int i = 0; i < guests.count; i++) state_of(n->l, guests.items[i])->buffers = NULL;
  if (n->l->options.traces) trace_discards(n, level, out);
}

static void lower_plan(Lowering *l, Stage *stage, const Definition *definition,
                       const LoopPlan *plan, const Box *box, Stmts *out) {
  Nest *n = NEW(l->c, Nest);
  *n = (Nest){l,    stage, definition,
              plan, box,   .code = code_within(l->c, stage, code_of(l->codes, definition), box)};
  find_leaves(n);
  arrange_loops(n);
  if (!l->plan->is_reference) keep_in_registers(n);
  plan_tails(n);
  lower_level(n, 0, out);
}

void lower_definition(Lowering *l, Stage *stage, const Definition *definition, const Box *box,
                      Stmts *out) {
  const LoopPlan *general = loops_of(l->plan, stage, definition->index);
  for (const LoopPlan *plan = general->next; plan; plan = plan->next) {
    Stmt *branch = add_stmt(l->c, out, STMT_IF);
    branch->value = plan->condition;
    if (l->options.loops) branch->label = format(l->c, "if %s", ir_text(l->c, plan->condition));
    lower_plan(l, stage, definition, plan, box, &branch->body);
    out = &branch->otherwise;
  }
  lower_plan(l, stage, definition, general, box, out);
}
