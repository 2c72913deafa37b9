// Every value that an expression takes lies in its constant range.
#include "generator.h"
#include "ir/affine.h"

enum { EXPRESSIONS_PER_ROUND = 30, SAMPLES = 16 };

static bool is_tried[OP_COUNT][TYPE_NONE];

static void check_range(World *world, Expr *e) {
  for (int i = 0; i < SAMPLES; i++) {
    resample(world);
    bool holds = range_holds(e->range, evaluate(world, e)) || world->is_unspecified;
    CHECK(holds, "the last range is wrong:%s", trace(world, e));
    if (!holds) return;
  }
  is_tried[e->op][e->type] = true;
}

static void ranges_hold(Compiler *c, int seed) {
  Generator g = new_generator(c, seed);
  World world = {c, .seed = (uint64_t)seed << 16};
  for (int i = 0; i < EXPRESSIONS_PER_ROUND; i++) {
    Expr *e = any_expression(&g);
    check_range(&world, e);
    if (i % 4 == 0) check_range(&world, simplified(c, e));
  }
}

static bool can_give(Op op, Type type) {
  if (op == OP_SELECT) return true;
  if (is_comparison(op) || op == OP_NOT || op == OP_INSIDE) return type == TYPE_BOOL;
  if (op == OP_AND || op == OP_OR) return !is_float(type);
  if (op == OP_NEG || op == OP_KNOWN || (op >= OP_SQRT && op <= OP_ROUND)) return is_float(type);
  if (op == OP_MOD || (op >= OP_ABSD && op <= OP_SHR) || (op >= OP_POPCOUNT && op <= OP_CTZ))
    return is_integer(type);
  // A prefix runs across lanes, which the evaluator does not have. The fuzzer's scans try it.
  if (op == OP_PREFIX) return false;
  return op == OP_EDGE ? type == TYPE_I32 : op != OP_FOLD && type != TYPE_BOOL;
}

static void check_every_operation_was_tried(void) {
  for (Op op = OP_ADD; op < OP_COUNT; op++) {
    for (int t = 0; t < COUNT(value_types); t++)
      CHECK(is_tried[op][value_types[t]] || !can_give(op, value_types[t]),
            "operation %d never gave %s", op, type_name(value_types[t]));
  }
}

// Sums, extremes and quotients, as the ends of regions are.
static Expr *random_end(Generator *g, Type type, int depth) {
  static const Op joins[] = {OP_ADD, OP_SUB, OP_MIN, OP_MAX};
  static const Op scalings[] = {OP_ADD, OP_MUL, OP_DIV, OP_DIV};
  if (depth == 0) return g->variables[type][below(&g->random, 2)];
  Expr *a = random_end(g, type, depth - 1);
  if (one_in(&g->random, 2)) {
    Op op = PICK(&g->random, scalings);
    return raw_binary(g, op, a, random_constant(g, type));
  }
  Expr *b = random_end(g, type, below(&g->random, depth));
  return raw_binary(g, PICK(&g->random, joins), a, b);
}

static void check_difference(World *world, Expr *a, Expr *b, Expr *difference) {
  Compiler *c = world->c;
  Range range = difference_range(a, b);
  double bound = tight_upper_bound(difference);
  for (int i = 0; i < SAMPLES; i++) {
    resample(world);
    long double exact = (long double)(evaluate(world, a).whole - evaluate(world, b).whole);
    bool is_inside = range.lo <= exact && exact <= range.hi;
    bool is_under = size_of(evaluate(world, difference)) <= bound;
    if (world->is_unspecified || (is_inside && is_under)) continue;
    CHECK(is_inside, "difference_range is %s for%s\nless%s", range_text(c, range), trace(world, a),
          trace(world, b));
    CHECK(is_under, "tight_upper_bound is %.17g for%s", bound, trace(world, difference));
    return;
  }
}

static void differences_are_bounded(Compiler *c, int seed) {
  static const Type types[] = {TYPE_I32, TYPE_I32, TYPE_I64, TYPE_I64, TYPE_U32, TYPE_U64};
  Generator g = new_generator(c, seed);
  World world = {c, .seed = (uint64_t)seed << 16};
  for (int i = 0; i < EXPRESSIONS_PER_ROUND; i++) {
    Type type = PICK(&g.random, types);
    Expr *a = i % 8 ? random_end(&g, type, 1 + i % 3) : random_expression(&g, type, 2);
    // The same end a little further on has much in common with it.
    Expr *x = g.variables[type][0];
    Expr *moved = substitute(c, a, x, ir_plus(c, x, below(&g.random, 9) - 4));
    Expr *b = i % 2 ? moved : random_end(&g, type, 2);
    check_difference(&world, a, b, raw_binary(&g, OP_SUB, a, b));
  }
}

// Sound bounds could all be useless, so these pin the ones that loops and lanes rely on.
static void bounds_are_tight(Compiler *c, int seed) {
  (void)seed;
  Expr *x = ir_variable(c, "x", TYPE_I64, range_between(-1e6, 1e6));
  Expr *w = ir_variable(c, "w", TYPE_I64, range_between(0, 1e6));
  Expr *ahead = ir_plus(c, x, 7);
  CHECK_TEXT(range_text(c, difference_range(ahead, x)), "[7, 7]");
  Expr *clamped = ir_sub(c, ir_min(c, ahead, w), ir_min(c, x, w));
  CHECK(tight_upper_bound(clamped) == 7, "clamped: %g", tight_upper_bound(clamped));
  Expr *halved = ir_sub(c, ir_with_int(c, OP_DIV, ahead, 2), ir_with_int(c, OP_DIV, x, 2));
  CHECK(tight_upper_bound(halved) == 4, "halved: %g", tight_upper_bound(halved));

  Table *bytes = new_table(c, TYPE_I32, type_range(TYPE_U8));
  Expr *a = ir_read(c, bytes, 0, &x, 1);
  Expr *b = ir_read(c, bytes, 0, &w, 1);
  Expr *gap = ir_sub(c, a, b);
  CHECK_TEXT(range_text(c, gap->range), "[-255, 255]");
  CHECK_TEXT(range_text(c, ir_mul(c, gap, gap)->range), "[0, 65025]");
  CHECK_TEXT(range_text(c, ir_with_int(c, OP_SHR, ir_add(c, a, b), 1)->range), "[0, 255]");
  CHECK_TEXT(range_text(c, ir_with_int(c, OP_AND, gap, 15)->range), "[0, 15]");
  CHECK_TEXT(range_text(c, ir_convert(c, TYPE_F32, a)->range), "[0, 255]");
}

int main(void) {
  run_rounds(ranges_hold, scaled(600));
  check_every_operation_was_tried();
  run_rounds(differences_are_bounded, scaled(200));
  run_rounds(bounds_are_tight, 1);
  return exit_status();
}
