// A definition's loops, and the ways to cut, join and order them.
#include "analysis/associativity.h"
#include "analysis/dependences.h"
#include "plan/plan.h"

static int add_loop(Compiler *c, LoopPlan *plan, const char *name, bool is_ordered, Span span) {
  if (plan->count == MAX_LOOPS)
    fail(c, "limit", span, "a definition has at most %d loops, splits included", MAX_LOOPS);
  plan->loops[plan->count] = (Loop){.name = name,
                                    .is_ordered = is_ordered,
                                    .dimension = NO_LOOP,
                                    .parent = NO_LOOP,
                                    .fused = NO_LOOP,
                                    .fused_inner = NO_LOOP};
  return plan->count++;
}

LoopPlan *default_loops(Compiler *c, const Stage *stage, const Definition *definition) {
  LoopPlan *plan = NEW(c, LoopPlan);
  // The ranges of a `while` run innermost, whatever the plan.
  for (int i = 0; i < definition->ranges.count && !definition->stops; i++) {
    Expr *range = definition->ranges.items[i];
    int loop = add_loop(c, plan, range->variable->name, false, NO_SPAN);
    plan->loops[loop].range = range;
    plan->order[plan->depth++] = loop;
  }
  unsigned ordered = 0;
  for (int i = plan->count - 1; i >= 0; i--) {
    Loop *loop = &plan->loops[i];
    if (is_independent_range(c, stage, definition, loop->range, 0)) continue;
    loop->is_inner = is_independent_range(c, stage, definition, loop->range, ordered);
    loop->is_ordered = !loop->is_inner;
    ordered |= (unsigned)loop->is_ordered << i;
  }
  for (int d = 0; d < stage->dimensions; d++) {
    if (!is_pure_dimension(stage, definition, d)) continue;
    int loop = add_loop(c, plan, stage->variables[d]->variable->name, false, NO_SPAN);
    plan->loops[loop].dimension = d;
    plan->order[plan->depth++] = loop;
  }
  return plan;
}

int position_of(const LoopPlan *plan, const char *name) {
  for (int position = 0; position < plan->depth; position++) {
    if (same_text(plan->loops[plan->order[position]].name, name)) return position;
  }
  return NO_LOOP;
}

const char *loop_names(Compiler *c, const LoopPlan *plan) {
  Text names = {0};
  for (int position = 0; position < plan->depth; position++) {
    const char *name = plan->loops[plan->order[position]].name;
    if (name[0] != '.') append(c, &names, "%s%s", names.count ? ", " : "", name);
  }
  return names.count ? format(c, "its loops are %s", text_of(&names)) : "it has no loops";
}

int find_position(const Target *t, const char *name, Span span) {
  int position = position_of(t->plan, name);
  if (position == NO_LOOP)
    fail(t->c, "schedule", span, "%s'%s' has no loop '%s'\n%s",
         t->definition == t->stage->definitions.items[0] ? "" : "this update of ",
         stage_name(t->stage), name, loop_names(t->c, t->plan));
  return position;
}

int dimension_named(const Target *t, const Argument *argument) {
  for (int d = 0; d < t->stage->dimensions; d++) {
    if (same_text(t->stage->variables[d]->variable->name, argument->name)) return d;
  }
  fail(t->c, "schedule", argument->span,
       "'%s' has no dimension '%s'\nname the variables of its first definition",
       stage_name(t->stage), argument->name);
}

static void check_names_differ(const Target *t) {
  for (int position = 0; position < t->plan->depth; position++) {
    const char *name = loop_at(t->plan, position)->name;
    if (position_of(t->plan, name) != position)
      fail(t->c, "schedule", t->span, "'%s' already has a loop '%s'\nchoose another name",
           stage_name(t->stage), name);
  }
}

Loop *split_loop(const Target *t, int position, const char *outer, const char *inner,
                 int64_t factor) {
  LoopPlan *plan = t->plan;
  if (factor < 1 || factor > MAX_COORDINATE)
    fail(t->c, "schedule", t->span, "a factor must be from 1 to 2^30 - 1, but this is %lld",
         (long long)factor);
  int index = plan->order[position];
  Loop *loop = &plan->loops[index];
  // A loop that a directive makes for itself has a name that no schedule can write.
  if (!inner) inner = format(t->c, ".%s%d", loop->name, plan->count);
  loop->factor = (int)factor;
  loop->inner = add_loop(t->c, plan, inner, loop->is_ordered, t->span);
  loop->outer = add_loop(t->c, plan, outer, loop->is_ordered, t->span);
  plan->loops[loop->inner].parent = plan->loops[loop->outer].parent = index;
  plan->loops[loop->inner].is_inner = plan->loops[loop->outer].is_inner = loop->is_inner;
  plan->loops[loop->outer].kind = loop->kind;
  plan->loops[loop->outer].span = loop->span;
  if (loop->kind != LOOP_PARALLEL) {
    plan->loops[loop->inner].kind = loop->kind;
    plan->loops[loop->inner].span = loop->span;
  }
  for (int i = plan->depth++; i > position; i--) plan->order[i] = plan->order[i - 1];
  plan->order[position] = loop->inner;
  plan->order[position + 1] = loop->outer;
  check_names_differ(t);
  return &plan->loops[loop->inner];
}

// `a` goes from inside `b` to outside it.
static void check_may_swap(const Target *t, const Loop *a, const Loop *b) {
  if (!(a->is_ordered || a->is_inner) || !b->is_ordered) return;
  if (is_commutative_update(t->c, t->stage, t->definition)) return;
  fail(t->c, "schedule", t->span,
       "swapping the ranges '%s' and '%s' could change '%s'\nonly integer sums, products, min and "
       "max may go in any order",
       a->name, b->name, stage_name(t->stage));
}

void fuse_loops(const Target *t, int inner_position, int outer_position, const char *name) {
  LoopPlan *plan = t->plan;
  Loop *inner = loop_at(plan, inner_position);
  Loop *outer = loop_at(plan, outer_position);
  if (inner == outer) fail(t->c, "schedule", t->span, "a loop cannot be fused with itself");
  // The outer loop moves to just outside the inner one.
  for (int i = inner_position + 1; i < outer_position; i++)
    check_may_swap(t, loop_at(plan, i), outer);
  for (int i = outer_position + 1; i <= inner_position; i++)
    check_may_swap(t, outer, loop_at(plan, i));

  int index = add_loop(t->c, plan, name, inner->is_ordered || outer->is_ordered, t->span);
  plan->loops[index].is_inner = inner->is_inner || outer->is_inner;
  inner->fused = outer->fused = index;
  plan->loops[index].fused_inner = plan->order[inner_position];
  plan->loops[index].fused_outer = plan->order[outer_position];
  plan->order[inner_position] = index;
  plan->depth--;
  for (int i = outer_position; i < plan->depth; i++) plan->order[i] = plan->order[i + 1];
  check_names_differ(t);
}

void reorder_loops(const Target *t, const int *positions, int count) {
  LoopPlan *plan = t->plan;
  int source[MAX_LOOPS]; // where the loop that ends at each position came from
  uint32_t named = 0;
  for (int i = 0; i < count; i++) {
    if (named >> positions[i] & 1)
      fail(t->c, "schedule", t->span, "'%s' is named twice", loop_at(plan, positions[i])->name);
    named |= 1U << positions[i];
  }
  for (int position = 0, next = 0; position < plan->depth; position++)
    source[position] = named >> position & 1 ? positions[next++] : position;

  int order[MAX_LOOPS];
  for (int i = 0; i < plan->depth; i++) {
    order[i] = plan->order[source[i]];
    for (int k = 0; k < i; k++) {
      if (source[k] > source[i])
        check_may_swap(t, loop_at(plan, source[i]), loop_at(plan, source[k]));
    }
  }
  memcpy(plan->order, order, (size_t)plan->depth * sizeof order[0]);
}

void set_loop_kind(const Target *t, Loop *loop, LoopKind kind) {
  const char *name = loop->name[0] == '.' ? t->plan->loops[loop->parent].name : loop->name;
  if (loop->is_ordered && kind != LOOP_UNROLLED)
    fail(t->c, "schedule", t->span,
         "the range '%s' cannot run %s: its points may read or write the same element of '%s'\nuse "
         "one of the stage's own variables, or 'rfactor' to make one",
         name, kind == LOOP_VECTOR ? "as a vector" : "in parallel", stage_name(t->stage));
  loop->kind = kind;
  loop->span = t->span;
}
