// Inline reductions, as nested folds.
#include <math.h>

#include "analysis/narrowing.h"
#include "elaborate/elaborate.h"
#include "ir/affine.h"
#include "ir/analysis.h"
#include "ir/rewrite.h"

typedef enum { SUM, PRODUCT, MINIMUM, MAXIMUM, ARGMIN, ARGMAX, NO_REDUCTION } ReductionKind;

static const char *const reduction_names[] = {"sum",     "product", "minimum",
                                              "maximum", "argmin",  "argmax"};

typedef struct {
  Elaborator *e;
  ReductionKind kind;
  Exprs ranges, terms;
  Expr *filter;
  Expr *goes_on; // the test after `while`, or NULL
  double most_points;
  bool is_never_empty;
  Exprs firsts;       // the accumulators' values over no points
  ARRAY(Range) spans; // and their ranges at any point
  Fold *innermost;
} Reduction;

// As `h - 2` is.
static bool is_near_an_extent(Expr *e) {
  Affine sum = affine_of(e, AFFINE_WRAPPING);
  if (sum.count != 1 || sum.terms[0].factor < 0) return false;
  const Expr *atom = sum.terms[0].atom;
  return atom->op == OP_VAR && atom->variable->is_extent;
}

// One that generic code leaves empty, as `1..n` is for an `n` of 0, is no mistake. Nor is one that
// pads, as `w..256` does.
void warn_if_backwards(Elaborator *e, const Node *range, Expr *first, const Expr *last) {
  const Node *end = range->right->kind == NODE_UNARY ? range->right->left : range->right;
  // A layout makes constants of extents.
  if (!is_const(last) || e->layouts || range->span.source->is_standard) return;
  bool is_written = end->kind == NODE_INTEGER;
  bool is_backwards = is_written && last->bits <= 1 && is_near_an_extent(first);
  if (is_const(first) && first->bits > last->bits)
    is_backwards = is_written || first->bits - 1 > last->bits;
  if (is_backwards)
    warn(e->c, "type", range->span,
         "this range runs backwards, so it is empty\nranges count up: put the lower end first, "
         "and subtract '%s' to count down",
         range->name);
}

static Expr *range_end(Elaborator *e, Scope *scope, const Node *node) {
  return uniform_or_advise(e, evaluate(e, scope, node), TYPE_I32, "a range",
                           "give it a cap, as in 'for i in 0..w while i < n'");
}

Exprs bind_ranges(Elaborator *e, Scope *outer, Scope *inner, const Node *domain) {
  Compiler *c = e->c;
  Exprs variables = {0};
  if (domain->items.count > MAX_STAGE_DIMENSIONS)
    fail(c, "limit", domain->span, "a 'for' has at most %d ranges", MAX_STAGE_DIMENSIONS);
  for (int i = 0; i < domain->items.count; i++) {
    const Node *node = domain->items.items[i];
    Expr *begin = range_end(e, outer, node->left);
    Expr *end = range_end(e, outer, node->right);
    warn_if_backwards(e, node, begin, end);
    end = ir_plus(c, ir_widen(c, end), node->integer);
    Range range = range_between(begin->range.lo, MAX(begin->range.lo, end->range.hi - 1));
    Expr *variable = ir_variable(c, node->name, TYPE_I32, range);
    variable->variable->begin = ir_widen(c, begin);
    variable->variable->end = end;
    bind_here(e, inner, node->name, node->span, typed_value(variable, node->span));
    PUSH(c, variables, variable);
  }
  return variables;
}

Expr *evaluate_test(Elaborator *e, Scope *scope, const Node *test) {
  if (!test) return ir_bool(e->c, true);
  return to_type(e, evaluate(e, scope, test), TYPE_BOOL, "a test after 'if' or 'while'");
}

static void add_accumulator(Reduction *r, Expr *first, Range range) {
  PUSH(r->e->c, r->firsts, first);
  PUSH(r->e->c, r->spans, range_union(range, first->range));
}

static Range range_of_sum(const Reduction *r, const Expr *term) {
  Range range = term->range;
  double points = r->most_points;
  // Each rounding adds at most a part in 2^24, and never more than the term itself.
  if (is_float(term->type)) points *= points < 0x1p20 ? 1 + points * 0x1p-22 : 2;
  range.lo = range.lo < 0 && points > 0 ? range.lo * points : 0;
  range.hi = range.hi > 0 && points > 0 ? range.hi * points : 0;
  range.negative_zero = false;
  bool is_safe = is_float(term->type)
                     ? range_within(range, -1e38, 1e38)
                     : range_fits(range, term->type) && range_within(range, -0x1p52, 0x1p52);
  if (is_safe) return range;
  if (!is_float(term->type) || range.nan || range.lo < 0) return type_range(term->type);
  return range_between(0, INFINITY);
}

static void add_extreme(Reduction *r, Expr *term) {
  Compiler *c = r->e->c;
  bool seeks_least = r->kind == MINIMUM || r->kind == ARGMIN;
  Expr *first = ir_number(c, term->type, seeks_least ? INFINITY : -INFINITY);
  // If some point is sure to replace it, it need only lose to them all, and lanes stay narrow.
  if (r->is_never_empty && !is_float(term->type) && range_within(term->range, -0x1p30, 0x1p30)) {
    int margin = r->kind >= ARGMIN;
    first =
        ir_number(c, term->type, seeks_least ? term->range.hi + margin : term->range.lo - margin);
  }
  Range range = term->range;
  range.nan = false;
  add_accumulator(r, first, range);
}

static void plan_accumulators(Reduction *r) {
  Compiler *c = r->e->c;
  assert(r->terms.items);
  Expr *term = r->terms.items[0];
  for (int k = 0; r->kind == SUM && k < r->terms.count; k++)
    add_accumulator(r, ir_number(c, r->terms.items[k]->type, 0),
                    range_of_sum(r, r->terms.items[k]));
  if (r->kind == PRODUCT) add_accumulator(r, ir_number(c, term->type, 1), type_range(term->type));
  if (r->kind < MINIMUM) return;
  for (int i = 0; r->kind >= ARGMIN && i < r->ranges.count; i++)
    add_accumulator(r, ir_i32(c, 0), r->ranges.items[i]->range);
  add_extreme(r, term);
  // A term may equal the starting value, and the first such point must still win.
  Range start = r->firsts.items[r->firsts.count - 1]->range;
  if (r->kind >= ARGMIN && term->range.lo <= start.hi && term->range.hi >= start.lo)
    add_accumulator(r, ir_bool(c, false), type_range(TYPE_BOOL));
}

static void step_of_search(const Reduction *r, Expr *const *held, Expr **steps) {
  Compiler *c = r->e->c;
  int count = r->ranges.count;
  Expr *term = r->terms.items[0];
  Expr *best = held[count];
  Expr *wins = r->kind == ARGMIN ? ir_lt(c, term, best) : ir_lt(c, best, term);
  bool tracks_found = r->firsts.count > count + (r->goes_on ? 2 : 1);
  if (tracks_found)
    wins = ir_or(c, wins, ir_and(c, ir_not(c, held[count + 1]), ir_binary(c, OP_EQ, term, best)));
  for (int i = 0; i < count; i++) steps[i] = ir_select(c, wins, r->ranges.items[i], held[i]);
  steps[count] = ir_select(c, wins, term, best);
  if (tracks_found) steps[count + 1] = ir_or(c, wins, held[count + 1]);
}

static void step_of(const Reduction *r, Expr *const *held, Expr **steps) {
  static const Op combiners[] = {OP_ADD, OP_MUL, OP_MIN, OP_MAX};
  Compiler *c = r->e->c;
  int count = r->firsts.count;
  if (r->kind >= ARGMIN) step_of_search(r, held, steps);
  if (r->goes_on) {
    count--;
    steps[count] = ir_and(c, held[count], r->goes_on);
  }
  for (int k = 0; k < count; k++) {
    if (r->kind < ARGMIN) steps[k] = ir_binary(c, combiners[r->kind], held[k], r->terms.items[k]);
    if (!is_int_const(r->filter, true)) steps[k] = choose_narrowly(c, r->filter, steps[k], held[k]);
    if (r->goes_on) steps[k] = choose_narrowly(c, steps[count], steps[k], held[k]);
  }
}

// The loops over ranges 0 to `level`, starting from `firsts`.
static Expr **build_loops(Reduction *r, int level, Expr **firsts) {
  Compiler *c = r->e->c;
  int count = r->firsts.count;
  Expr *counter = r->ranges.items[level];
  Fold *fold = NEW(c, Fold);
  *fold = (Fold){counter, count, NEW_ARRAY(c, Expr *, count), .chooses = r->kind >= MINIMUM};
  for (int k = 0; k < count; k++)
    fold->accumulators[k] = ir_variable(c, "total", firsts[k]->type, r->spans.items[k]);
  if (r->goes_on) fold->accumulators[count - 1] = new_going(c);
  Expr **steps = NULL;
  if (level == 0) {
    steps = NEW_ARRAY(c, Expr *, count);
    step_of(r, fold->accumulators, steps);
    r->innermost = fold;
  } else {
    steps = build_loops(r, level - 1, fold->accumulators);
  }
  Expr *loop = ir_fold(c, fold, counter->variable->begin, counter->variable->end, firsts, steps);
  Expr **results = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) results[k] = ir_pick(c, loop, k);
  return results;
}

static void note_reduction(const Reduction *r, const Expr *result, Span span) {
  Compiler *c = r->e->c;
  Expr *length = ir_float(c, TYPE_F64, 1);
  for (int i = 0; i < r->ranges.count; i++) {
    const Variable *range = r->ranges.items[i]->variable;
    Expr *steps = ir_with_int(c, OP_MAX, ir_sub(c, range->end, range->begin), 0);
    length = ir_mul(c, length, ir_convert(c, TYPE_F64, steps));
  }
  InlineReduction *noted = NEW(c, InlineReduction);
  *noted = (InlineReduction){length, r->kind == SUM ? r->terms : (Exprs){0}, span};
  Map *reductions = &r->e->program->reductions;
  map_put(c, reductions, r->innermost, noted);
  if (result->op == OP_PICK)
    map_put_tagged(c, reductions, result->args[0]->fold, BY_OUTERMOST_FOLD, noted);
}

// A reduction of data that is the same at every point of its stage would be redone for each row.
static bool should_lift(const Reduction *r, Expr **results, int count) {
  const Stage *host = r->e->being_defined;
  if ((host && host->dimensions == 0 && host->definitions.count == 0) || r->most_points <= 64)
    return false;
  Exprs nodes = nodes_of(r->e->c, results, count);
  for (int i = 0; i < nodes.count; i++) {
    if (nodes.items[i]->op == OP_READ && stage_read_by(nodes.items[i]) == host) return false;
  }
  for (int i = 0; i < results[0]->free->count; i++) {
    if (!results[0]->free->items[i]->variable->is_uniform) return false;
  }
  return results[0]->has_read;
}

static Value lift(const Reduction *r, Expr **results, int count, Span span) {
  Stage *stage = begin_unnamed_stage(r->e, reduction_names[r->kind], 0, false, span);
  stage->is_lifted = true;
  define_stage(r->e->c, stage, results, count);
  return read_stage(r->e, stage, NULL, 0, span);
}

static ReductionKind kind_of(Elaborator *e, const Node *callee) {
  ReductionKind kind = SUM;
  while (kind < NO_REDUCTION &&
         !(callee->kind == NODE_NAME && same_text(callee->name, reduction_names[kind])))
    kind++;
  if (kind == NO_REDUCTION)
    fail(e->c, "name", callee->span,
         "this is not a reduction\nuse sum, product, minimum, maximum, argmin or argmax");
  return kind;
}

Value evaluate_reduction(Elaborator *e, Scope *scope, const Node *node) {
  Compiler *c = e->c;
  Reduction r = {e, kind_of(e, node->left), .most_points = 1};
  Scope *inner = new_scope(e, scope);
  r.ranges = bind_ranges(e, scope, inner, node->domain);
  Value body = evaluate(e, inner, node->right);
  r.filter = evaluate_test(e, inner, node->domain->condition);
  if (node->domain->right) r.goes_on = evaluate_test(e, inner, node->domain->right);

  int count = 1;
  const Value *terms = r.kind == SUM ? items_of(&body, &count) : &body;
  for (int k = 0; k < count; k++) {
    Expr *term = to_typed(e, terms[k]);
    if (term->type == TYPE_BOOL)
      fail(c, "type", terms[k].span, "a reduction takes numbers\nto count, write i32(test)");
    PUSH(c, r.terms, term);
  }
  r.is_never_empty = is_int_const(r.filter, true) && !r.goes_on;
  for (int i = 0; i < r.ranges.count; i++) {
    const Variable *range = r.ranges.items[i]->variable;
    Range length = ir_sub(c, range->end, range->begin)->range;
    r.most_points *= MAX(length.hi, 0);
    r.is_never_empty &= length.lo > 0;
  }

  plan_accumulators(&r);
  if (r.goes_on) add_accumulator(&r, ir_bool(c, true), type_range(TYPE_BOOL));
  Expr **results = build_loops(&r, r.ranges.count - 1, r.firsts.items);
  note_reduction(&r, results[0], node->span);
  if (r.kind >= ARGMIN) count = r.ranges.count + 1;
  if (should_lift(&r, results, count)) return lift(&r, results, count, node->span);
  return tuple_value(e, results, count, node->span);
}
