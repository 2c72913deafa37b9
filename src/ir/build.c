// The constructors, in terms of ir_make.
#include <math.h>

#include "ir/analysis.h"
#include "support/limits.h"

Expr *ir_int(Compiler *c, Type type, int64_t value) {
  return ir_make_unsimplified(c, (Shape){OP_CONST, type, .bits = wrap_integer(type, value)});
}

Expr *ir_float(Compiler *c, Type type, double value) {
  return ir_make_unsimplified(c, (Shape){OP_CONST, type, .bits = float_bits(type, value)});
}

Expr *ir_number(Compiler *c, Type type, double value) {
  if (is_float(type)) return ir_float(c, type, value);
  return ir_int(c, type, saturate_to_integer(type, value));
}

Expr *ir_read(Compiler *c, Table *table, int component, Expr *const *site, int count) {
  if (!table->serial) table->serial = MAX_STAGES + ++STATE(c)->table_count;
  return ir_make(c, (Shape){OP_READ, table->types[component], component, table, count, site});
}

Expr *ir_unary(Compiler *c, Op op, Expr *a) {
  return ir_make(c, (Shape){op, a->type, .count = 1, .args = &a});
}

Expr *ir_binary(Compiler *c, Op op, Expr *a, Expr *b) {
  Type type = is_comparison(op) || op == OP_INSIDE ? TYPE_BOOL : a->type;
  return ir_make(c, (Shape){op, type, .count = 2, .args = (Expr *[]){a, b}});
}

Expr *ir_select(Compiler *c, Expr *condition, Expr *then, Expr *otherwise) {
  return ir_when(c, 0, condition, then, otherwise);
}

Expr *ir_when(Compiler *c, int laziness, Expr *condition, Expr *then, Expr *otherwise) {
  Expr *args[] = {condition, then, otherwise};
  return ir_make(c, (Shape){OP_SELECT, then->type, laziness, .count = 3, .args = args});
}

Expr *ir_convert(Compiler *c, Type type, Expr *a) {
  if (a->type == type) return a;
  return ir_make(c, (Shape){OP_CONVERT, type, .count = 1, .args = &a});
}

Expr *ir_reinterpret(Compiler *c, Type type, Expr *a) {
  if (is_float(type) == is_float(a->type)) return ir_convert(c, type, a);
  return ir_make(c, (Shape){OP_BITS, type, .count = 1, .args = &a});
}

Expr *ir_edge(Compiler *c, EdgeKind kind, Expr *coordinate, Expr *extent) {
  Expr *args[] = {coordinate, extent};
  return ir_make(c, (Shape){OP_EDGE, TYPE_I32, kind, .count = 2, .args = args});
}

Expr *ir_fold(Compiler *c, Fold *fold, Expr *begin, Expr *end, Expr *const *firsts,
              Expr *const *steps) {
  int count = 2 + 2 * fold->count;
  Expr **args = NEW_ARRAY(c, Expr *, count);
  args[0] = begin;
  args[1] = end;
  fold->counter->variable->may_stop |= can_stop(fold);
  for (int k = 0; k < fold->count; k++) {
    fold->accumulators[k]->variable->accumulates_over = fold->counter;
    args[2 + k] = firsts[k];
    args[2 + fold->count + k] = steps[k];
  }
  return ir_make(c, (Shape){OP_FOLD, TYPE_NONE, 0, fold, count, args});
}

Expr *ir_pick(Compiler *c, Expr *fold, int accumulator) {
  Type type = fold->fold->accumulators[accumulator]->type;
  return ir_make(c, (Shape){OP_PICK, type, accumulator, .count = 1, .args = &fold});
}

static Expr *saturate(Compiler *c, Expr *a, Type element) {
  Range limits = type_range(element);
  if (a->range.lo < limits.lo) a = ir_max(c, a, ir_number(c, a->type, limits.lo));
  if (!range_fits(range_between(0, a->range.hi), element) && a->range.hi > 0 &&
      limits.hi < type_range(a->type).hi)
    a = ir_min(c, a, ir_int(c, a->type, saturate_to_integer(element, INFINITY)));
  return a;
}

Expr *ir_cast(Compiler *c, Type element, Expr *a) {
  Type type = value_type(element);
  if (is_float(type) || a->type == TYPE_BOOL) return ir_convert(c, type, a);
  if (is_float(a->type)) return saturate(c, ir_convert(c, type, a), element);
  return ir_convert(c, type, saturate(c, a, element));
}

Expr *ir_spell_out(Compiler *c, const Expr *e) {
  Expr *at = e->args[0];
  Expr *extent = e->args[1];
  if (e->op == OP_INSIDE) return ir_and(c, ir_le(c, ir_i32(c, 0), at), ir_lt(c, at, extent));
  if (e->bits == EDGE_CLAMP)
    return ir_with_int(c, OP_MAX, ir_min(c, at, ir_plus(c, extent, -1)), 0);
  if (e->bits == EDGE_WRAP) return ir_binary(c, OP_MOD, at, extent);
  Expr *twice = ir_with_int(c, OP_MUL, ir_with_int(c, OP_MAX, extent, 1), 2);
  Expr *period = ir_plus(c, twice, e->bits == EDGE_MIRROR ? 0 : -2);
  Expr *phase = ir_binary(c, OP_MOD, at, period);
  return ir_min(c, phase, ir_sub(c, ir_plus(c, twice, e->bits == EDGE_MIRROR ? -1 : -2), phase));
}
