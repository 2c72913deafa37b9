// rfactor: an associative update becomes partial results in a new stage, and their merge.
#include "analysis/associativity.h"
#include "plan/plan.h"
#include "rewrite/factor.h"

// How many values the loop can take.
static Expr *length_of(const Target *t, const Loop *loop) {
  Compiler *c = t->c;
  if (loop->range) return ir_sub(c, loop->range->variable->end, loop->range->variable->begin);
  if (loop->parent == NO_LOOP || loop->dimension != NO_LOOP)
    fail(c, "schedule", t->span, "rfactor takes a range variable, split or not, but not fused\n%s",
         loop_names(c, t->plan));
  const Loop *parent = &t->plan->loops[loop->parent];
  Expr *whole = length_of(t, parent);
  if (loop == &t->plan->loops[parent->inner]) return ir_with_int(c, OP_MIN, whole, parent->factor);
  return ir_divide_up(c, whole, parent->factor);
}

// The variable that the merge runs over.
static Expr *merge_range(const Target *t, const Loop *loop) {
  Compiler *c = t->c;
  Expr *length = length_of(t, loop);
  Expr *begin = loop->range ? loop->range->variable->begin : ir_i64(c, 0);
  Range counted = range_between(0, MAX(0, MIN(length->range.hi - 1, INT32_MAX)));
  Expr *variable = ir_variable(c, loop->name, TYPE_I32, loop->range ? loop->range->range : counted);
  variable->variable->begin = begin;
  // With no points the update read nothing, so the merge must not need the new stage.
  variable->variable->end =
      ir_select(c, has_points(c, t->definition), ir_add(c, begin, length), begin);
  return variable;
}

static Combination *combinations_of(const Target *t) {
  int count = t->stage->table.component_count;
  Combination *combinations = NEW_ARRAY(t->c, Combination, count);
  for (int k = 0; k < count; k++) {
    if (!match_update(t->c, t->stage, t->definition, k, &combinations[k]))
      fail(t->c, "schedule", t->span,
           "this update of '%s' is not associative, so it cannot be split\nit must be a +, *, min, "
           "max, &, | or ^ of the old value, with a store that does not saturate",
           stage_name(t->stage));
  }
  return combinations;
}

static Stage *new_partial_stage(const Target *t, const Combination *combinations,
                                const char *variable) {
  Compiler *c = t->c;
  const Stage *stage = t->stage;
  const char *names[MAX_STAGE_DIMENSIONS];
  if (stage->dimensions == MAX_STAGE_DIMENSIONS)
    fail(c, "limit", t->span, "a stage has at most %d dimensions", MAX_STAGE_DIMENSIONS);
  bool is_taken = false;
  for (int d = 0; d < stage->dimensions; d++) {
    names[d] = stage->variables[d]->variable->name;
    is_taken |= same_text(names[d], variable);
  }
  if (is_taken)
    fail(c, "schedule", t->span, "'%s' already has a variable '%s'\nchoose another name",
         stage_name(stage), variable);
  names[stage->dimensions] = variable;
  Stage *partial = new_stage(c, t->whole->program, stage->dimensions + 1, names, false);
  partial->span = t->span;
  int count = stage->table.component_count;
  Expr **identities = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) {
    Type type = stage->table.types[k];
    identities[k] = identity_of(c, combinations[k].op, type, type_range(type));
  }
  define_stage(c, partial, identities, count);
  for (int k = 0; k < count; k++) partial->table.ranges[k] = type_range(stage->table.types[k]);
  return partial;
}

// The new stage's update keeps the old one's loops, with one of them now a dimension.
static void move_update(const Target *t, Stage *partial, const Combination *combinations,
                        int position) {
  Compiler *c = t->c;
  const Definition *old = t->definition;
  int last = t->stage->dimensions;
  Expr *factored = loop_at(t->plan, position)->range;
  Rewriter rename = {.c = c};
  for (int d = 0; d < last; d++)
    rewriter_bind(&rename, t->stage->variables[d], partial->variables[d]);
  if (factored) rewriter_bind(&rename, factored, partial->variables[last]);

  Expr **site = NEW_ARRAY(c, Expr *, last + 1);
  for (int d = 0; d < last; d++) site[d] = rewrite(&rename, old->site[d]);
  site[last] = partial->variables[last];
  Expr **values = NEW_ARRAY(c, Expr *, partial->table.component_count);
  for (int k = 0; k < partial->table.component_count; k++) {
    values[k] = ir_binary(c, combinations[k].op, ir_read(c, &partial->table, k, site, last + 1),
                          rewrite(&rename, combinations[k].term));
  }
  Definition *update = add_definition(c, partial, site, values);
  update->filter = rewrite(&rename, old->filter);
  for (int i = 0; i < old->ranges.count; i++) {
    if (old->ranges.items[i] != factored) PUSH(c, update->ranges, old->ranges.items[i]);
  }

  const char *name = site[last]->variable->name;
  int namesake = position_of(t->plan, name);
  if (namesake != NO_LOOP && namesake != position)
    fail(c, "schedule", t->span, "this update already has a loop '%s'\nchoose another name", name);
  extend_plan(t->whole);
  LoopPlan *loops = placement_of(t->whole, partial)->loops[update->index] = NEW(c, LoopPlan);
  *loops = *t->plan;
  Loop *loop = loop_at(loops, position);
  loop->name = name;
  loop->range = NULL;
  loop->dimension = last;
  loop->is_ordered = false;
}

static void become_merge(const Target *t, Stage *partial, const Combination *combinations,
                         Expr *range) {
  Compiler *c = t->c;
  Stage *stage = t->stage;
  Definition *merge = t->definition;
  Expr *site[MAX_STAGE_DIMENSIONS];
  memcpy(site, stage->variables, sizeof site);
  site[stage->dimensions] = range;
  merge->site = stage->variables;
  merge->filter = ir_bool(c, true);
  merge->ranges = (Exprs){0};
  PUSH(c, merge->ranges, range);
  for (int k = 0; k < stage->table.component_count; k++) {
    Expr *old = ir_read(c, &stage->table, k, site, stage->dimensions);
    Expr *part = ir_read(c, &partial->table, k, site, partial->dimensions);
    merge->values[k] = ir_binary(c, combinations[k].op, old, part);
  }
}

static void factor_inline(const Target *t, const Argument *arguments) {
  Argument range = arguments[0];
  Reductions found = find_regroupable(t->c, t->stage);
  for (int i = 0; i < found.count; i++) {
    const Reduction *r = &found.items[i];
    for (int k = 0; k < r->ranges.count; k++) {
      Expr *own = r->ranges.items[k];
      if (!same_text(variable_name(own), range.name) || !can_factor_over(t->c, r, own)) continue;
      factor_reduction(t->c, t->whole->program, r, own, arguments[1].name, arguments[2].name);
      return;
    }
  }
  fail(t->c, "schedule", t->span,
       "'%s' has no inline reduction that can be split over '%s'\nit must be an unconditional sum "
       "or product of integers, or an extreme, over that range and another; for an update, put "
       "'update(k).' first",
       stage_name(t->stage), range.name);
}

void factor_definition(Target *t, const Action *action) {
  Compiler *c = t->c;
  const Argument *a = action->arguments;
  if (t->definition->index == 0) {
    factor_inline(t, a);
    return;
  }
  int position = find_position(t, a[0].name, a[0].span);
  if (loops_of(t->whole, t->stage, t->definition->index)->next)
    fail(c, "schedule", t->span, "rfactor cannot follow specialize\nspecialize the new stage");
  Expr *range = merge_range(t, loop_at(t->plan, position));
  const Combination *combinations = combinations_of(t);
  Stage *partial = new_partial_stage(t, combinations, a[1].name);
  partial->table.name = a[2].name;
  move_update(t, partial, combinations, position);
  become_merge(t, partial, combinations, range);
  link_stages(c, t->whole->program);
  *t->plan = *default_loops(c, t->stage, t->definition);
}
