// Each step here keeps the property that intervals have: narrower variables never give a wider
// result, nor a live one where it was dead.
#include "analysis/narrowing.h"

#include "ir/affine.h"
#include "ir/conditions.h"
#include "ir/rewrite.h"

// Larger factors could wrap the arithmetic on ends.
enum { MAX_FACTOR = 1 << 20 };
// So many `!=` in one condition may trim an end one after another.
enum { MAX_HOLES = 4 };

// The guard works these out, and runs no loops.
static bool is_limit(const Expr *e) {
  return ir_is_uniform(e) && !e->has_fold;
}

static bool bound_against_limit(Compiler *c, const Expr *test, bool truth, Bound *bound) {
  if (!is_comparison(test->op) && test->op != OP_INSIDE) return false;
  if (is_limit(test->args[1])) return bound_of(c, test, 0, truth, bound);
  return is_limit(test->args[0]) && bound_of(c, test, 1, truth, bound);
}

// The variable of a subject that is `factor * variable + a limit`, or NULL.
static Expr *variable_of(Expr *subject, int64_t *factor) {
  Affine sum = affine_of(subject, AFFINE_WRAPPING);
  Expr *variable = NULL;
  for (int i = 0; i < sum.count; i++) {
    if (is_limit(sum.terms[i].atom)) continue;
    if (variable || sum.terms[i].atom->op != OP_VAR) return NULL;
    variable = sum.terms[i].atom;
    *factor = (int32_t)sum.terms[i].factor;
  }
  return variable && *factor != 0 && MAX(*factor, -*factor) <= MAX_FACTOR ? variable : NULL;
}

// The limit by which the index differs from `sign * subject`, as an i64, or NULL.
static Expr *offset_from(Compiler *c, Expr *subject, int sign, Expr *index) {
  Affine difference = affine_of(index, AFFINE_WRAPPING);
  affine_add(&difference, subject, -sign, AFFINE_WRAPPING);
  for (int i = 0; i < difference.count; i++) {
    if (!is_limit(difference.terms[i].atom)) return NULL;
  }
  return difference.is_full ? NULL : ir_widen(c, affine_build(c, TYPE_I32, &difference));
}

static Interval scaled(Compiler *c, Interval a, int64_t factor, Expr *offset) {
  Expr *lo = ir_add(c, ir_with_int(c, OP_MUL, factor > 0 ? a.lo : a.hi, factor), offset);
  Expr *hi = ir_add(c, ir_with_int(c, OP_MUL, factor > 0 ? a.hi : a.lo, factor), offset);
  return (Interval){lo, hi, NULL};
}

// The values whose `scaled` images lie in the interval.
static Interval unscaled(Compiler *c, Interval a, int64_t factor, Expr *offset) {
  int64_t size = MAX(factor, -factor);
  a = scaled(c, (Interval){ir_sub(c, a.lo, offset), ir_sub(c, a.hi, offset), NULL}, factor / size,
             ir_i64(c, 0));
  return (Interval){ir_divide_up(c, a.lo, size), ir_with_int(c, OP_DIV, a.hi, size), NULL};
}

static Interval intersection(Compiler *c, Interval a, Interval b) {
  return (Interval){ir_max(c, a.lo, b.lo), ir_min(c, a.hi, b.hi), NULL};
}

static Expr *is_within(Compiler *c, Expr *end, const Bound *bound) {
  return ir_and(c, ir_le(c, bound->lo, end), ir_le(c, end, bound->hi));
}

static Interval restricted(Compiler *c, Interval a, const Bound *bound) {
  Interval rest = intersection(c, a, (Interval){bound->lo, bound->hi, NULL});
  if (bound->is_hole) {
    rest.lo = ir_select(c, is_within(c, a.lo, bound), ir_plus(c, bound->hi, 1), a.lo);
    rest.hi = ir_select(c, is_within(c, a.hi, bound), ir_plus(c, bound->lo, -1), a.hi);
  }
  return choose_interval(c, bound->is_exact, rest, a);
}

static Fact *fact_about(const Narrowed *known, const Expr *subject) {
  for (int i = 0; i < known->facts.count; i++) {
    if (known->facts.items[i].subject == subject) return &known->facts.items[i];
  }
  return NULL;
}

static Narrowed copy_of(Compiler *c, const Narrowed *known) {
  Narrowed copy = {.live = known->live};
  for (int i = 0; i < known->facts.count; i++) PUSH(c, copy.facts, known->facts.items[i]);
  return copy;
}

static Interval *interval_in(Intervals *intervals, Narrowed *known, Expr *subject) {
  if (!fact_about(known, subject))
    PUSH(intervals->c, known->facts, (Fact){subject, interval_of(intervals, subject)});
  return &fact_about(known, subject)->interval;
}

static void learn_bound(Intervals *intervals, Narrowed *known, const Bound *bound) {
  Compiler *c = intervals->c;
  int64_t factor = 0;
  Expr *variable = variable_of(bound->subject, &factor);
  Expr *never_wraps = ir_bool(c, false);
  Expr *rest = NULL;
  if (variable && split_linear(c, bound->subject, variable, &factor, &rest)) {
    Expr *offset = ir_widen(c, rest);
    Interval *own = interval_in(intervals, known, variable);
    Interval whole = scaled(c, *own, factor, offset);
    bool is_exact = !is_whole_range(bound->subject->range, TYPE_I32) || bound->subject == variable;
    never_wraps = is_exact ? ir_bool(c, true) : fits_i32(c, whole);
    Interval cut = unscaled(c, restricted(c, whole, bound), factor, offset);
    *own = choose_interval(c, never_wraps, cut, *own);
    known->live = ir_and(c, known->live, ir_le(c, own->lo, own->hi));
  }
  // Reads that cancel in the subject would still widen an index that is made from it.
  if (is_int_const(never_wraps, true) && !bound->subject->has_read) return;
  Interval *own = interval_in(intervals, known, bound->subject);
  *own = restricted(c, *own, bound);
}

static Interval known_of(Intervals *intervals, const Narrowed *known, Expr *subject) {
  const Fact *fact = fact_about(known, subject);
  return fact ? fact->interval : interval_of(intervals, subject);
}

// What only one side tells still holds in a run where the other is dead.
static Narrowed hull_of(Intervals *intervals, const Narrowed *a, const Narrowed *b) {
  Compiler *c = intervals->c;
  Narrowed either = {.live = ir_or(c, a->live, b->live)};
  for (int i = 0; i < a->facts.count + b->facts.count; i++) {
    bool is_first = i < a->facts.count;
    Expr *subject = (is_first ? a->facts.items[i] : b->facts.items[i - a->facts.count]).subject;
    const Narrowed *other = is_first ? b : a;
    bool is_always_lost = !fact_about(other, subject) && is_int_const(other->live, true);
    if (is_always_lost || fact_about(&either, subject)) continue;
    Interval both = live_hull(c, a->live, known_of(intervals, a, subject), b->live,
                              known_of(intervals, b, subject));
    PUSH(c, either.facts, (Fact){subject, both});
  }
  return either;
}

typedef struct {
  int tests, holes;
} Tally;

static void learn(Intervals *intervals, Narrowed *known, Expr *condition, bool truth, Tally *met) {
  Compiler *c = intervals->c;
  Junction junction;
  Bound bound;
  if (is_limit(condition)) {
    known->live = ir_and(c, known->live, truth ? condition : ir_not(c, condition));
  } else if (condition->op == OP_NOT) {
    learn(intervals, known, condition->args[0], !truth, met);
  } else if (++met->tests > MAX_TESTS) {
    return;
  } else if (split_junction(condition, &junction)) {
    bool needs_both = junction.is_and == truth;
    Narrowed other = needs_both ? *known : copy_of(c, known);
    learn(intervals, known, junction.first, truth, met);
    learn(intervals, needs_both ? known : &other, junction.second, truth, met);
    if (!needs_both) *known = hull_of(intervals, known, &other);
  } else if (bound_against_limit(c, condition, truth, &bound)) {
    met->holes += bound.is_hole;
    learn_bound(intervals, known, &bound);
  }
}

// A hole trims only an end, so it tells more once the other tests have moved the ends. The order in
// which they were written is lost, since operands are sorted.
static void learn_all(Intervals *intervals, Narrowed *known, Expr *condition, bool truth) {
  Tally met = {0};
  learn(intervals, known, condition, truth, &met);
  for (int round = 0; met.tests > 1 && round < MIN(met.holes, MAX_HOLES); round++)
    learn(intervals, known, condition, truth, &(Tally){0});
}

static Intervals *with_variables_of(Intervals *intervals, const Narrowed *known) {
  Intervals *inner = intervals;
  for (int i = 0; i < known->facts.count; i++) {
    const Fact *fact = &known->facts.items[i];
    if (fact->subject->op != OP_VAR) continue;
    if (inner == intervals) {
      inner = NEW(intervals->c, Intervals);
      *inner = (Intervals){.c = intervals->c, .outer = intervals};
    }
    set_interval(inner, fact->subject, fact->interval.lo, fact->interval.hi);
  }
  return inner;
}

const Narrowed *narrow_by(Intervals *intervals, const Path *path) {
  Compiler *c = intervals->c;
  Narrowed *known = map_get(&intervals->known, path);
  if (known) return known;
  known = NEW(c, Narrowed);
  known->live = ir_bool(c, true);
  if (path->merged[0]) {
    const Narrowed *first = narrow_by(intervals, path->merged[0]);
    *known = hull_of(intervals, first, narrow_by(intervals, path->merged[1]));
  } else if (path->parent) {
    *known = copy_of(c, narrow_by(intervals, path->parent));
    if (path->is_body) known->live = ir_and(c, known->live, path->condition);
    if (!path->is_body) learn_all(intervals, known, path->condition, path->truth);
  }
  known->intervals = with_variables_of(intervals, known);
  map_put(c, &intervals->known, path, known);
  return known;
}

bool narrow_index(const Narrowed *narrowed, Expr *index, Interval *interval) {
  Compiler *c = narrowed->intervals->c;
  bool is_narrowed = false;
  for (int i = 0; i < narrowed->facts.count; i++) {
    const Fact *fact = &narrowed->facts.items[i];
    for (int sign = -1; sign <= 1 && fact->subject->op != OP_VAR; sign += 2) {
      Expr *offset = offset_from(c, fact->subject, sign, index);
      if (!offset) continue;
      // The guard checks only what is left of this index, so the whole of it may wrap.
      if (!is_narrowed) *interval = interval_of(narrowed->intervals, index);
      Interval told = scaled(c, fact->interval, sign, offset);
      *interval =
          choose_interval(c, fits_i32(c, told), intersection(c, *interval, told), *interval);
      is_narrowed = true;
    }
  }
  return is_narrowed;
}

typedef struct {
  Compiler *c;
  Exprs roots, nodes; // the latter from first need
} Arms;

static bool is_index_in(Arms *arms, Expr *subject) {
  Compiler *c = arms->c;
  if (!arms->nodes.count) arms->nodes = nodes_of(c, arms->roots.items, arms->roots.count);
  for (int i = 0; i < arms->nodes.count; i++) {
    const Expr *e = arms->nodes.items[i];
    for (int d = 0; e->op == OP_READ && d < e->count; d++) {
      if (e->args[d]->has_read != subject->has_read) continue;
      if (offset_from(c, subject, 1, e->args[d]) || offset_from(c, subject, -1, e->args[d]))
        return true;
    }
  }
  return false;
}

static bool narrows(void *context, Expr *test) {
  Arms *arms = context;
  Bound bound;
  int64_t factor = 0;
  if (is_limit(test)) return true;
  if (!bound_against_limit(arms->c, test, true, &bound)) return false;
  return variable_of(bound.subject, &factor) || is_index_in(arms, bound.subject);
}

Expr *choose_narrowly(Compiler *c, Expr *condition, Expr *then, Expr *otherwise) {
  if (!then->has_read && !otherwise->has_read) return ir_select(c, condition, then, otherwise);
  Arms arms = {c, {(Expr *[]){then, otherwise}, 2, 2}, {0}};
  Expr *choice = choose_lazily(c, condition, then, otherwise, narrows, &arms);
  if (!condition->has_read || choice->args[0] == condition) return choice;
  // The condition now stands under its own tests, but what it reads counts everywhere. This goes
  // once reads may be simplified. Keeping a constant truth leaves a junction one.
  bool is_truth = then->type == TYPE_BOOL;
  return ir_select(c, condition, is_truth && is_const(then) ? then : choice,
                   is_truth && is_const(otherwise) ? otherwise : choice);
}

Expr *narrowing_filter(Compiler *c, const Stage *stage, const Definition *update) {
  if (is_int_const(update->filter, true)) return update->filter;
  Arms arms = {c, expressions_of(c, stage, update), {0}};
  return implied_by(c, update->filter, true, narrows, &arms);
}
