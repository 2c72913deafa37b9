// What is costly and the same in every row, such as a resampler's places and weights, is computed
// once for each run, into a table with an entry for each column.
#include "analysis/cost.h"
#include "ir/affine.h"
#include "lower/lowering.h"

enum { MIN_COST = 6, MAX_MARGIN = 1024 };

typedef struct {
  Expr *column;
  Expr *range; // a reduction's counter that the table also varies with, or NULL
  Exprs values;
  Map seen;
} Finder;

// The dimension of the innermost loop that may be long, or NO_LOOP.
static int innermost_dimension(const LoopPlan *plan, const Box *box, Compiler *c) {
  for (int position = 0; position < plan->depth; position++) {
    const Loop *loop = &plan->loops[plan->order[position]];
    if (loop->kind == LOOP_UNROLLED) continue;
    int d = whole_dimension(plan, loop);
    if (d != NO_LOOP && extent_of(c, box, d)->range.hi > MAX_CHANNELS) return d;
  }
  return NO_LOOP;
}

// The partitioner makes plain arithmetic on coordinates cheaper than a table would.
static bool is_costly(Compiler *c, Expr *e) {
  Exprs nodes = nodes_of(c, &e, 1);
  double cost = 0;
  bool is_plain = true;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *node = nodes.items[i];
    if (ir_is_uniform(node)) continue;
    bool divides = is_one_of(node->op, ON(DIV) | ON(MOD)) && !is_const(node->args[1]);
    is_plain &= !is_float(node->type) && !divides;
    cost += divides ? MIN_COST : operation_cost(node);
  }
  return !is_plain && cost >= MIN_COST;
}

static void find_values(Compiler *c, Finder *f, Expr *e) {
  if (!ir_depends_on(e, f->column) || !set_add(c, &f->seen, e)) return;
  bool is_entry = !e->has_read && !e->has_fold && e->type != TYPE_BOOL;
  Expr *range = f->range;
  for (int i = 0; i < e->free->count && is_entry; i++) {
    Expr *variable = e->free->items[i];
    if (!range && variable->variable->begin) range = variable;
    is_entry = variable == f->column || variable == range || variable->variable->is_uniform;
  }
  if (is_entry && range && !range_within(range->range, -MAX_COORDINATE, MAX_COORDINATE))
    is_entry = !ir_depends_on(e, range);
  if (is_entry && f->values.count < MAX_TUPLE_SIZE && is_costly(c, e)) {
    if (range && ir_depends_on(e, range)) f->range = range;
    PUSH(c, f->values, e);
  }
  for (int i = is_narrowing(e); i < e->count && !is_entry; i++) find_values(c, f, e->args[i]);
}

// Inside another's loops, a stage may be computed for far fewer columns than lie between its ends.
static bool is_computed_throughout(const Lowering *l, const Stage *stage, const Box *box, int d) {
  bool is_throughout = !placement_of(l->plan, stage)->compute.stage;
  for (int i = 0; i < l->program->outputs.count; i++) {
    const Port *port = l->program->outputs.items[i];
    for (int k = 0; k < port->dimensions; k++) {
      Expr *whole = port->first[k] ? ir_sub(l->c, ir_widen(l->c, port->last[k]),
                                            ir_widen(l->c, port->first[k]))
                                   : ir_widen(l->c, port->extents[k]);
      is_throughout |= tight_upper_bound(ir_sub(l->c, extent_of(l->c, box, d), whole)) < MAX_MARGIN;
    }
  }
  return is_throughout;
}

// Values that vary with the range go in one table, and the rest in another.
static void move_to_table(Lowering *l, const Finder *f, Box box, bool has_range,
                          Rewriter *lookups) {
  Compiler *c = l->c;
  Exprs values = {0};
  for (int i = 0; i < f->values.count; i++) {
    Expr *value = f->values.items[i];
    if ((f->range && ir_depends_on(value, f->range)) == has_range) PUSH(c, values, value);
  }
  if (values.count == 0) return;
  Expr *site[] = {f->column, f->range};
  if (has_range) {
    box.lo[1] = f->range->variable->begin;
    box.hi[1] = ir_plus(c, f->range->variable->end, -1);
    box.live = ir_and(c, box.live, ir_le(c, box.lo[1], box.hi[1]));
  }
  Exprs variables = {site, 1 + has_range, 0};
  Table *table = computed_table(new_table(l, variables, values, &box));
  for (int k = 0; k < values.count; k++)
    rewriter_bind(lookups, values.items[k], ir_read(c, table, k, site, variables.count));
}

static void use_columns(Lowering *l, const Stage *stage, const Box *box) {
  Compiler *c = l->c;
  int d = innermost_dimension(loops_of(l->plan, stage, 0), box, c);
  bool has_rows = false;
  for (int k = 0; k < stage->dimensions; k++)
    has_rows |= k != d && extent_of(c, box, k)->range.hi > MAX_CHANNELS;
  if (d == NO_LOOP || !has_rows) return;
  Inlined *code = code_of(l->codes, stage->definitions.items[0]);
  Finder f = {.column = stage->variables[d]};
  for (int k = 0; k < stage->table.component_count; k++) find_values(c, &f, code->values[k]);
  if (f.values.count == 0 || !is_computed_throughout(l, stage, box, d)) return;
  placement_of(l->plan, stage)->reported |= 1U << TECHNIQUE_COLUMN_TABLES;
  Rewriter lookups = {c, keep_unless_varying, f.column, {0}};
  for (int has_range = 0; has_range < 2; has_range++)
    move_to_table(l, &f, (Box){box->live, {box->lo[d]}, {box->hi[d]}}, has_range, &lookups);
  code->values = rewrite_all(&lookups, code->values, stage->table.component_count);
}

static bool allows_columns(Lowering *l, const Stage *stage) {
  const Placement *placement = placement_of(l->plan, stage);
  return !is_input(stage) && !placement->is_inlined && !stage->is_boundary &&
         stage->dimensions >= 2 && has_technique(placement->omitted, TECHNIQUE_COLUMN_TABLES);
}

// Needs no regions, which most programs are thus spared.
static bool may_have_columns(Lowering *l, const Stage *stage) {
  if (!allows_columns(l, stage)) return false;
  Expr **values = code_of(l->codes, stage->definitions.items[0])->values;
  for (int d = 0; d < stage->dimensions; d++) {
    Finder f = {.column = stage->variables[d]};
    for (int k = 0; k < stage->table.component_count; k++) find_values(l->c, &f, values[k]);
    if (f.values.count) return true;
  }
  return false;
}

void make_column_tables(Lowering *l) {
  enum { MAX_DEPTH = 100, ROOM = 2 };
  Stages stages = l->program->stages;
  Regions regions = {.c = l->c, .is_guarded = true};
  while (regions.lowest_index < stages.count &&
         !may_have_columns(l, stages.items[regions.lowest_index]))
    regions.lowest_index++;
  if (regions.lowest_index < stages.count) need_outputs(&regions, l->program);
  for (int i = stages.count - 1; i >= regions.lowest_index; i--) {
    const Stage *stage = stages.items[i];
    const Box *need = need_of(&regions, stage);
    if (!need || is_input(stage)) continue;
    if (depth_of_box(need, stage->dimensions) > MAX_DEPTH) return;
    if (l->program->all_stages.count + ROOM > MAX_STAGES) return;
    Box *boxes = definition_boxes(&regions, stage, need);
    if (allows_columns(l, stage)) use_columns(l, stage, &boxes[0]);
    need_producers(&regions, stage, boxes);
  }
}
