#include "rewrite/windows.h"

// Moves the factors that vary with the range alone from the term to the weight.
static Expr *without_weight(Compiler *c, Expr *term, const Expr *range, Expr **weight) {
  bool is_weight = ir_depends_on(term, range);
  for (int i = 0; i < term->free->count; i++)
    is_weight &= term->free->items[i] == range || term->free->items[i]->variable->is_uniform;
  if (is_weight) {
    *weight = *weight ? ir_mul(c, *weight, term) : term;
    return NULL;
  }
  if (term->op != OP_MUL) return term;
  Expr *first = without_weight(c, term->args[0], range, weight);
  Expr *second = without_weight(c, term->args[1], range, weight);
  if (first && second) return ir_mul(c, first, second);
  return first ? first : second;
}

// The steps from the window's first place to that of the range's value.
static Expr *offset_in_window(Compiler *c, const Window *w) {
  const Variable *range = w->range->variable;
  if (w->is_reversed) return ir_sub(c, ir_narrow(c, ir_plus(c, range->end, -1)), w->range);
  return ir_sub(c, w->range, ir_narrow(c, range->begin));
}

// Gives false unless the terms know the variable and the range only by the place that they make.
static bool find_terms(Compiler *c, Window *w) {
  const Reduction *r = &w->reduction;
  Rewriter to_place = {.c = c};
  rewriter_bind(&to_place, w->variable, ir_sub(c, w->place, offset_in_window(c, w)));
  w->terms = NEW_ARRAY(c, Expr *, r->count);
  w->weights = NULL;
  for (int k = 0; k < r->count; k++) {
    Expr *term = r->steps[k].term;
    Expr *weight = NULL;
    if (r->steps[k].op == OP_ADD) term = without_weight(c, term, w->range, &weight);
    if (!term || !ir_depends_on(term, w->variable)) return false;
    if (weight && !w->weights) w->weights = NEW_ARRAY(c, Expr *, r->count);
    if (weight) w->weights[k] = weight;
    w->terms[k] = rewrite(&to_place, term);
    if (ir_depends_on(w->terms[k], w->range)) return false;
  }
  return true;
}

// An extreme of floats keeps the first of 0 and -0, so its terms may be grouped but not reordered.
static bool may_regroup(const Window *w) {
  const Reduction *r = &w->reduction;
  if (is_exact(r)) return true;
  return r->steps && is_one_of(r->steps[0].op, ON(MIN) | ON(MAX)) && !w->is_reversed &&
         w->range == r->ranges.items[r->ranges.count - 1];
}

static void add_window(Compiler *c, Windows *found, const Reduction *r, Expr *range, int d) {
  Expr *variable = r->stage->variables[d];
  if (!ir_depends_on(outermost_loop(r), variable)) return;
  Expr *length = ir_sub(c, range->variable->end, range->variable->begin);
  length = ir_with_int(c, OP_MAX, ir_with_int(c, OP_MIN, length, LONGEST_WINDOW), 1);
  Range reach = range_between(variable->range.lo, variable->range.hi + length->range.hi);
  if (!range_fits(reach, TYPE_I32)) return;
  Window w = {*r,
              range,
              variable,
              d,
              ir_narrow(c, length),
              .place = ir_variable(c, variable_name(variable), TYPE_I32, reach)};
  w.variables = variables_of(c, r);
  for (int i = 0; i < w.variables.count; i++) {
    if (w.variables.items[i] == variable) w.variables.items[i] = w.place;
  }
  for (int way = 0; way < 2; way++) {
    w.is_reversed = way;
    if (!may_regroup(&w) || !find_terms(c, &w)) continue;
    PUSH(c, *found, w);
    return;
  }
}

// What is separated first is combined last. A sum goes down the columns first, which needs no rows
// but its source's; an extreme goes along the rows first, where borders cost the least.
static void add_windows(Compiler *c, Windows *found, const Reduction *r) {
  int dimensions = r->stage->dimensions;
  for (int i = 0; i < dimensions; i++) {
    int d = r->steps[0].op == OP_ADD ? i : dimensions - 1 - i;
    for (int k = 0; k < r->ranges.count; k++) add_window(c, found, r, r->ranges.items[k], d);
  }
}

Windows find_windows(Compiler *c, Stage *stage, Definition *definition) {
  Reductions reductions = find_reductions(c, stage, definition);
  Windows found = {0};
  for (int i = 0; i < reductions.count; i++) {
    Reduction whole = reductions.items[i];
    if (!whole.steps) continue;
    take_in_producer(c, &whole);
    if (whole.ranges.count > reductions.items[i].ranges.count) add_windows(c, &found, &whole);
    add_windows(c, &found, &reductions.items[i]);
  }
  return found;
}

bool suits_window(const Window *w, WindowMethod method) {
  const Reduction *r = &w->reduction;
  const uint64_t ignores_repeats = ON(MIN) | ON(MAX) | ON(AND) | ON(OR);
  bool are_reads = true;
  bool are_sums = true;
  bool are_extremes = true;
  for (int k = 0; k < r->count; k++) {
    are_reads &= w->terms[k]->op == OP_READ;
    are_sums &= r->steps[k].op == OP_ADD;
    are_extremes &= is_one_of(r->steps[k].op, ignores_repeats);
  }
  if (method == WINDOW_SEPARATE) return r->ranges.count > 1 || !are_reads;
  if (r->ranges.count > 1 || w->weights) return false;
  return are_extremes || (are_sums && method == WINDOW_RUNNING);
}

Expr **terms_at(Compiler *c, const Window *w, Expr *place) {
  Rewriter move = {.c = c};
  rewriter_bind(&move, w->place, place);
  return rewrite_all(&move, w->terms, w->reduction.count);
}

Expr **helper_at(Compiler *c, const Window *w, Stage *helper, Expr *place) {
  return read_helper(c, helper, w->variables, w->place, place);
}

Expr *steps_of_window(Compiler *c, Expr *length) {
  return new_range(c, ".step", ir_i64(c, 0), ir_widen(c, length));
}

static Expr **separate(Compiler *c, Program *program, const Window *w, const char *name) {
  const Reduction *r = &w->reduction;
  // A term without its weight is not bounded by the sum of those with theirs.
  Reduction part = *r;
  part.spans = NEW_ARRAY(c, Range, r->count);
  for (int k = 0; k < r->count; k++)
    part.spans[k] = w->weights ? type_range(w->terms[k]->type) : r->spans[k];
  Stage *helper = new_helper(c, program, r, name, w->variables,
                             reduce(c, &part, w->terms, without_range(c, r->ranges, w->range)));

  Expr *step = new_range(c, variable_name(w->range), ir_i64(c, 0), ir_widen(c, w->length));
  Expr **terms = helper_at(c, w, helper, ir_add(c, w->variable, step));
  Expr *shift = ir_sub(c, step, offset_in_window(c, w));
  Expr *value = ir_binary(c, w->is_reversed ? OP_SUB : OP_ADD, w->range, shift);
  for (int k = 0; w->weights && k < r->count; k++) {
    if (w->weights[k])
      terms[k] = ir_mul(c, substitute(c, w->weights[k], w->range, value), terms[k]);
  }
  return reduce(c, r, terms, (Exprs){&step, 1, 1});
}

// `count` terms that lie `span` apart. If they `may_overlap`, none passes the end of the window.
static Expr **climb_rung(Compiler *c, const Window *w, Stage *below, Expr *from, Expr *count,
                         Expr *span, bool may_overlap) {
  Expr *step = steps_of_window(c, count);
  Expr *offset = ir_mul(c, step, span);
  if (may_overlap) offset = ir_min(c, offset, ir_sub(c, w->length, span));
  Expr *place = ir_add(c, from, offset);
  Expr **terms = below ? helper_at(c, w, below, place) : terms_at(c, w, place);
  return reduce(c, &w->reduction, terms, (Exprs){&step, 1, 1});
}

static Expr *spans_in_window(Compiler *c, const Window *w, Expr *span) {
  return ir_plus(c, ir_binary(c, OP_DIV, ir_plus(c, w->length, -1), span), 1);
}

// The first rung takes four terms, which needs no loop. The other two share what is left about
// evenly, unless it is known to be little.
static Expr **climb_ladder(Compiler *c, Program *program, const Window *w, const char *name) {
  enum { FIRST_TERMS = 4, FEW_SPANS = 6, WORD_BITS = 32 };
  const Reduction *r = &w->reduction;
  Stage *below =
      new_helper(c, program, r, name, w->variables,
                 climb_rung(c, w, NULL, w->place, ir_i32(c, FIRST_TERMS), ir_i32(c, 1), true));
  Expr *span = ir_with_int(c, OP_MIN, w->length, FIRST_TERMS);
  if (w->length->range.hi > FIRST_TERMS * FEW_SPANS) {
    Expr *zeros = ir_unary(c, OP_CLZ, ir_plus(c, spans_in_window(c, w, span), -1));
    Expr *doublings = ir_with_int(c, OP_DIV, ir_sub(c, ir_i32(c, WORD_BITS), zeros), 2);
    Expr *count = ir_binary(c, OP_SHL, ir_i32(c, 1), doublings);
    below = new_helper(c, program, r, format(c, "%s.wide", name), w->variables,
                       climb_rung(c, w, below, w->place, count, span, false));
    span = ir_mul(c, span, count);
  }
  return climb_rung(c, w, below, w->variable, spans_in_window(c, w, span), span, true);
}

// The reduction as it was, if its window is empty or too long; otherwise it takes no steps.
static Expr **last_resort(Compiler *c, const Window *w, Expr *is_usual) {
  const Reduction *r = &w->reduction;
  const Variable *old = w->range->variable;
  if (ir_sub(c, old->end, old->begin)->range.hi <= LONGEST_WINDOW) return r->firsts;
  Expr *range = new_range(c, ".step", old->begin, ir_select(c, is_usual, old->begin, old->end));
  Rewriter rename = {.c = c};
  rewriter_bind(&rename, w->range, range);
  Exprs ranges = {0};
  for (int i = 0; i < r->ranges.count; i++) PUSH(c, ranges, rewrite(&rename, r->ranges.items[i]));
  return reduce(c, r, rewrite_all(&rename, terms_of(c, r), r->count), ranges);
}

void rewrite_window(Compiler *c, Program *program, const Window *w, WindowMethod method,
                    const char *name) {
  static Expr **(*const methods[])(Compiler *, Program *, const Window *, const char *) = {
      [WINDOW_SEPARATE] = separate, [WINDOW_RUNNING] = run_along, [WINDOW_LADDER] = climb_ladder};
  Expr **results = methods[method](c, program, w, name);
  Expr *length = ir_sub(c, w->range->variable->end, w->range->variable->begin);
  Expr *is_usual =
      ir_and(c, ir_lt(c, ir_i64(c, 0), length), ir_with_int(c, OP_LE, length, LONGEST_WINDOW));
  Expr **others = last_resort(c, w, is_usual);
  for (int k = 0; k < w->reduction.count; k++)
    results[k] = ir_when(c, WHEN_NARROWS, is_usual, results[k], others[k]);
  replace_reduction(c, program, &w->reduction, results);
}
