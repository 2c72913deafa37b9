// A stage's definitions, in their order: one after another, in turns on each strip, or as the start
// and the steps of a recurrence.
#include "lower/lowering.h"
#include "plan/algorithms.h"

static void produce_definition(Lowering *l, Stage *stage, int k, const Box *box, Stmts *out) {
  const Definition *definition = stage->definitions.items[k];
  lower_definition(l, stage, definition, box, add_if(l->c, out, has_points(l->c, definition)));
}

// With these ends for the update's outermost range.
static void produce_between(Lowering *l, Stage *stage, int k, const Box *box, Interval ends,
                            Stmts *out) {
  Exprs ranges = stage->definitions.items[k]->ranges;
  Variable *range = ranges.items[ranges.count - 1]->variable;
  Variable whole = *range;
  range->begin = ends.lo;
  range->end = ir_plus(l->c, ends.hi, 1);
  produce_definition(l, stage, k, box, out);
  *range = whole;
}

static void produce_recurrence(Lowering *l, Stage *stage, const Box *box, Stmts *out) {
  Compiler *c = l->c;
  int d = stage->recurrence->dimension;
  bool is_backwards = stage->recurrence->period;
  Box *first = NEW(c, Box);
  *first = *box;
  first->lo[d] = first->hi[d] = is_backwards ? box->hi[d] : box->lo[d];
  produce_definition(l, stage, 0, first, add_if(c, out, ir_not(c, state_of(l, stage)->resumes)));
  Interval rest = {ir_plus(c, box->lo[d], 1), box->hi[d], NULL};
  if (is_backwards)
    rest =
        (Interval){ir_sub(c, ir_i64(c, 1), box->hi[d]), ir_sub(c, ir_i64(c, 0), box->lo[d]), NULL};
  state_of(l, stage)->valid = box;
  produce_between(l, stage, 1, box, rest, out);
}

// The dimension that the first update runs forwards along, if it can compute the first definition's
// values for itself as it goes; else NO_LOOP. It must store once at every point of its range, and
// look only there and behind.
static int overtaken_dimension(const Lowering *l, const Stage *stage) {
  const Definition *update = stage->definitions.items[1];
  if (l->options.traces || placement_of(l->plan, stage)->guests.count ||
      update->ranges.count != 1 || !is_int_const(update->filter, true))
    return NO_LOOP;
  int found = NO_LOOP;
  for (int d = 0; d < stage->dimensions; d++) {
    if (is_pure_dimension(stage, update, d)) continue;
    if (found != NO_LOOP || place_in_pass(l->c, stage, update, d) != PASS_LAST) return NO_LOOP;
    found = d;
  }
  return found;
}

static void overtake_first_definition(Lowering *l, Stage *stage) {
  Compiler *c = l->c;
  int count = stage->table.component_count;
  Inlined *code = code_of(l->codes, stage->definitions.items[1]);
  Rewriter instance = instance_at(c, stage, code->site);
  Expr **firsts =
      rewrite_all(&instance, code_of(l->codes, stage->definitions.items[0])->values, count);
  Rewriter replacer = {c, keep_unless_reading, NULL, {0}};
  for (int k = 0; k < count; k++)
    rewriter_bind(&replacer, ir_read(c, computed_table(stage), k, code->site, stage->dimensions),
                  firsts[k]);
  code->values = rewrite_all(&replacer, code->values, count);
}

// The first definition, on each side of what the first update covers.
static void produce_margins(Lowering *l, Stage *stage, const Box *box, int d, Stmts *out) {
  Compiler *c = l->c;
  const Variable *range = stage->definitions.items[1]->ranges.items[0]->variable;
  Stmt *loop = begin_loop(l, stage, format(c, "%s.side", stage_name(stage)), ir_i64(c, 2), out);
  Expr *is_before = ir_with_int(c, OP_EQ, loop->variable, 0);
  Box *side = NEW(c, Box);
  *side = *box;
  side->lo[d] = ir_select(c, is_before, box->lo[d], ir_max(c, box->lo[d], range->end));
  side->hi[d] =
      ir_select(c, is_before, ir_min(c, box->hi[d], ir_plus(c, range->begin, -1)), box->hi[d]);
  produce_definition(l, stage, 0, side, add_if(c, &loop->body, ir_le(c, side->lo[d], side->hi[d])));
  l->loop_depth--;
}

static void produce_in_strip(Lowering *l, Stage *stage, int k, const Box *box, Interval strip,
                             Stmts *out) {
  Compiler *c = l->c;
  const Definition *definition = stage->definitions.items[k];
  int d = placement_of(l->plan, stage)->pass.dimension;
  if (!is_pure_dimension(stage, definition, d)) {
    const Variable *range = definition->site[d]->variable;
    strip = (Interval){ir_max(c, strip.lo, range->begin),
                       ir_min(c, strip.hi, ir_plus(c, range->end, -1)), NULL};
    produce_between(l, stage, k, box, strip, out);
    return;
  }
  Box *part = NEW(c, Box);
  *part = *box;
  part->lo[d] = ir_max(c, strip.lo, box->lo[d]);
  part->hi[d] = ir_min(c, strip.hi, box->hi[d]);
  out = add_if(c, out, ir_le(c, part->lo[d], part->hi[d]));
  int overtaken = k == 0 ? overtaken_dimension(l, stage) : NO_LOOP;
  if (overtaken == NO_LOOP) {
    produce_definition(l, stage, k, part, out);
    return;
  }
  overtake_first_definition(l, stage);
  produce_margins(l, stage, part, overtaken, out);
}

static void produce_in_one_pass(Lowering *l, Stage *stage, const Box *boxes, Stmts *out) {
  Compiler *c = l->c;
  SharedPass pass = placement_of(l->plan, stage)->pass;
  const Box *stored = &boxes[stage->definitions.count];
  Expr *count = ir_divide_up(c, extent_of(c, stored, pass.dimension), pass.size);
  Stmt *loop = begin_loop(l, stage, format(c, "%s.pass", stage_name(stage)), count, out);
  if (!l->is_in_parallel && asks_for_threads(l->plan, stage) &&
      is_pure_dimension(stage, stage->definitions.items[pass.definitions - 1], pass.dimension))
    begin_tasks(l, stage, loop);
  Expr *first =
      ir_add(c, stored->lo[pass.dimension], ir_with_int(c, OP_MUL, loop->variable, pass.size));
  Interval strip = {first, ir_plus(c, first, pass.size - 1), NULL};
  for (int k = 0; k < pass.definitions; k++) {
    if (k > 0) state_of(l, stage)->valid = &boxes[k - 1];
    produce_in_strip(l, stage, k, &boxes[k], strip, &loop->body);
  }
  end_tasks(l, stage, loop);
  l->loop_depth--;
}

static void produce_definitions(Lowering *l, Stage *stage, const Box *boxes, Stmts *out) {
  int shared = placement_of(l->plan, stage)->pass.definitions;
  if (shared) produce_in_one_pass(l, stage, boxes, out);
  for (int k = shared; k < stage->definitions.count; k++) {
    if (k > 0) state_of(l, stage)->valid = &boxes[k - 1];
    produce_definition(l, stage, k, &boxes[k], out);
  }
}

void produce_stage(Lowering *l, Stage *stage, const Box *boxes, Expr *condition, Stmts *out) {
  Compiler *c = l->c;
  const char *outer_subject = c->subject;
  c->subject = format(c, "'%s'", stage_name(stage));
  Stmt *group = add_stmt(c, out, STMT_GROUP);
  group->ends_step = l->loop_depth == 0 && !l->epoch;
  group->subject = c->subject;
  Stmts *body = add_if(c, &group->body, condition);
  (stage->recurrence ? produce_recurrence : produce_definitions)(l, stage, boxes, body);
  c->subject = outer_subject;
}
