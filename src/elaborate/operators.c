// The rules of types: conversions, casts, stores and operators.
#include <math.h>

#include "analysis/narrowing.h"
#include "elaborate/elaborate.h"

Value typed_value(Expr *expr, Span span) {
  return (Value){VALUE_TYPED, span, .expr = expr};
}

Value literal_value(Expr *constant, Span span) {
  return (Value){VALUE_LITERAL, span, .expr = constant};
}

Value tuple_value(Elaborator *e, Expr **exprs, int count, Span span) {
  if (count == 1) return typed_value(exprs[0], span);
  Value tuple = {VALUE_TUPLE, span, count, .items = NEW_ARRAY(e->c, Value, count)};
  for (int i = 0; i < count; i++) tuple.items[i] = typed_value(exprs[i], span);
  return tuple;
}

const Value *items_of(const Value *value, int *count) {
  *count = value->kind == VALUE_TUPLE ? value->count : 1;
  return value->kind == VALUE_TUPLE ? value->items : value;
}

bool apply_to_items(Elaborator *e, ItemOperation apply, const void *operation, const Value *values,
                    int count, Value *result) {
  int size = 0;
  for (int i = 0; i < count; i++) {
    if (values[i].kind != VALUE_TUPLE) continue;
    if (size && values[i].count != size)
      fail(e->c, "type", values[i].span, "this tuple has %d values\ngive it %d, like the other",
           values[i].count, size);
    size = values[i].count;
  }
  if (!size) return false;
  *result = (Value){VALUE_TUPLE, result->span, size, .items = NEW_ARRAY(e->c, Value, size)};
  Value *items = NEW_ARRAY(e->c, Value, count);
  for (int k = 0; k < size; k++) {
    for (int i = 0; i < count; i++)
      items[i] = values[i].kind == VALUE_TUPLE ? values[i].items[k] : values[i];
    step_inside(e, result->span);
    result->items[k] = apply(e, operation, items, count, result->span);
    e->depth--;
  }
  return true;
}

static Value apply_operator(Elaborator *e, const void *symbol, const Value *items, int count,
                            Span span) {
  return count == 1 ? apply_unary(e, symbol, items[0], span)
                    : apply_binary(e, symbol, items[0], items[1], span);
}

static void expect_scalar(Elaborator *e, Value value) {
  if (value.kind == VALUE_TUPLE)
    fail(e->c, "type", value.span, "one value is needed, but this is a tuple\npick one with [0]");
  if (value.kind == VALUE_STAGE)
    fail(e->c, "type", value.span,
         "a value is needed, but this is a stage\nread it at some point, as in f(x, y)");
  if (value.kind == VALUE_DEF || value.kind == VALUE_BUILTIN)
    fail(e->c, "type", value.span, "a value is needed, but this is a function\ncall it with ( )");
}

static bool literal_fits(const Expr *literal, Type type) {
  if (literal->type == TYPE_BOOL || type == TYPE_BOOL) return literal->type == type;
  if (is_float(type) || is_float(literal->type)) return is_float(type);
  if (type_bytes(type) == 8) return is_signed(type) || literal->bits >= 0;
  return range_fits(literal->range, type);
}

static bool widens_to(Type from, Type to) {
  if (from == TYPE_I32) return to == TYPE_I32 || to == TYPE_I64 || is_float(to);
  if (from == TYPE_U32) return to == TYPE_U32 || type_bytes(to) == 8;
  return from == to || (from == TYPE_F32 && to == TYPE_F64);
}

static Type type_alone(Value value) {
  if (value.kind == VALUE_TYPED || value.expr->type == TYPE_BOOL) return value.expr->type;
  return is_float(value.expr->type) ? TYPE_F32 : TYPE_I32;
}

static const char *conversion_mend(Elaborator *e, Value value, Type to, const char *for_floats) {
  Type from = type_alone(value);
  if (to == TYPE_BOOL) return "compare it, as in 'v != 0'";
  if (from == TYPE_BOOL) return format(e->c, "write 'test ? 1 : 0', or %s(test)", type_name(to));
  if (is_float(from) && !is_float(to) && for_floats) return for_floats;
  if (is_float(from) && !is_float(to) && strchr(span_text(e->c, value.span), '/'))
    return "'/' always gives a float; for whole numbers write 'div'";
  return format(e->c, "convert it with %s(...)", type_name(to));
}

Expr *to_type_or_advise(Elaborator *e, Value value, Type type, const char *role, const char *mend) {
  expect_scalar(e, value);
  bool is_literal = value.kind == VALUE_LITERAL;
  if (is_literal ? literal_fits(value.expr, type) : widens_to(value.expr->type, type))
    return ir_convert(e->c, type, value.expr);
  if (is_literal && is_integer(type) && is_integer(value.expr->type))
    fail(e->c, "type", value.span, "%lld does not fit %s\ngive it a type, as in i64(%lld)",
         (long long)value.expr->bits, type_name(type), (long long)value.expr->bits);
  fail(e->c, "type", value.span, "%s must be %s, but this is %s\n%s", role, type_name(type),
       type_name(type_alone(value)), conversion_mend(e, value, type, mend));
}

Expr *to_type(Elaborator *e, Value value, Type type, const char *role) {
  return to_type_or_advise(e, value, type, role, NULL);
}

Expr *to_typed(Elaborator *e, Value value) {
  expect_scalar(e, value);
  return to_type(e, value, type_alone(value), "this");
}

static void warn_of_lost_bits(Elaborator *e, Expr *from, Type element, Span span) {
  const double exact = 0x1p24;
  double size = MAX(-from->range.lo, from->range.hi);
  if (from->type != TYPE_F32 || (element != TYPE_I32 && element != TYPE_U32)) return;
  // A range that comes from coordinates or unbounded params says nothing of real values.
  if (size <= exact || isinf(size) || is_const(from) || variable_reach(e->c, from) > exact) return;
  warn(e->c, "type", span,
       "this f32 can reach %.0f, but holds whole numbers exactly only up to 2^24, so the %s made "
       "from it loses its low bits\nmake each part an integer first, then combine them",
       size, type_name(element));
}

Expr *cast_value(Elaborator *e, Value value, Type element) {
  expect_scalar(e, value);
  warn_of_lost_bits(e, value.expr, element, value.span);
  return ir_cast(e->c, element, value.expr);
}

Expr *to_stored(Elaborator *e, Value value, Type element) {
  expect_scalar(e, value);
  if (value.expr->type == TYPE_BOOL)
    fail(e->c, "type", value.span, "a bool cannot be stored as %s\nwrite 'test ? 255 : 0'",
         type_name(element));
  Expr *number = value.expr;
  if (is_float(number->type) && !is_float(element))
    number = ir_unary(e->c, OP_ROUND, to_typed(e, value));
  return cast_value(e, typed_value(number, value.span), element);
}

// The type that the value brings to a meeting, or TYPE_NONE if it can take another's.
static Type type_brought(const Value *values, int count, int i) {
  for (int other = 0; other < count && values[i].kind == VALUE_LITERAL; other++) {
    if (values[other].kind == VALUE_TYPED && literal_fits(values[i].expr, values[other].expr->type))
      return TYPE_NONE;
  }
  return type_alone(values[i]);
}

static Type meeting_type(Elaborator *e, const Value *values, int count) {
  unsigned brought = 0;
  for (int i = 0; i < count; i++) expect_scalar(e, values[i]);
  for (int i = 0; i < count; i++) brought |= 1U << type_brought(values, count, i);
  for (Type type = TYPE_BOOL; type < TYPE_NONE; type++) {
    bool takes_all = brought >> type & 1;
    for (Type other = TYPE_BOOL; other < TYPE_NONE; other++)
      takes_all &= !(brought >> other & 1) || widens_to(other, type);
    if (takes_all) return type;
  }
  Type first = (Type)__builtin_ctz(brought);
  int odd = 0;
  while (type_brought(values, count, odd) == TYPE_NONE ||
         widens_to(first, type_brought(values, count, odd)))
    if (++odd == count - 1) break;
  Type second = type_alone(values[odd]);
  fail(e->c, "type", values[odd].span, "%s and %s do not mix\n%s", type_name(first),
       type_name(second),
       format(e->c, "convert one of them with %s(...)", type_name(MAX(first, second))));
}

Expr **meet(Elaborator *e, const Value *values, int count) {
  Type type = meeting_type(e, values, count);
  Expr **exprs = NEW_ARRAY(e->c, Expr *, count);
  for (int i = 0; i < count; i++) exprs[i] = to_type(e, values[i], type, "this");
  return exprs;
}

Expr **meet_as_floats(Elaborator *e, const Value *values, int count) {
  Expr **exprs = meet(e, values, count);
  Type type = exprs[0]->type == TYPE_I32 || exprs[0]->type == TYPE_F32 ? TYPE_F32 : TYPE_F64;
  for (int i = 0; i < count; i++)
    exprs[i] = to_type(e, typed_value(exprs[i], values[i].span), type, "this argument");
  return exprs;
}

typedef enum { NUMBERS, INTEGERS, BOOLS, ANYTHING } Operands;

static void expect_operands(Elaborator *e, const char *symbol, Operands kind, Type type, Span at) {
  if (kind == BOOLS && type != TYPE_BOOL)
    fail(e->c, "type", at, "'%s' takes bools, but this is %s\ncompare it, as in 'v != 0'", symbol,
         type_name(type));
  if (kind < BOOLS && type == TYPE_BOOL)
    fail(e->c, "type", at, "'%s' takes numbers, but this is bool\n%s", symbol,
         kind == INTEGERS ? "use && and || on bools, or i32(test)" : "write i32(test)");
  if (kind == INTEGERS && is_float(type))
    fail(e->c, "type", at, "'%s' takes integers, but this is a float\n%s", symbol,
         same_text(symbol, "^") ? "for a power write pow(a, b), or convert it with i32(...)"
                                : "convert it with i32(...)");
}

Value apply_unary(Elaborator *e, const char *symbol, Value a, Span span) {
  Compiler *c = e->c;
  Value tuple = {.span = span};
  if (symbol[0] != '!' && apply_to_items(e, apply_operator, symbol, &a, 1, &tuple)) return tuple;
  expect_scalar(e, a);
  Expr *x = a.expr;
  Operands kind = symbol[0] == '!' ? BOOLS : NUMBERS;
  expect_operands(e, symbol, symbol[0] == '~' ? INTEGERS : kind, x->type, a.span);
  if (symbol[0] == '!') {
    a.expr = ir_not(c, x);
  } else if (symbol[0] == '~') {
    a.expr = ir_sub(c, ir_int(c, x->type, -1), x);
  } else {
    a.expr = is_float(x->type) ? ir_unary(c, OP_NEG, x) : ir_sub(c, ir_int(c, x->type, 0), x);
  }
  a.span = span;
  return a;
}

// Brings two operands to one type. Two literals meet at 64 bits, and give a literal.
static Value meet_pair(Elaborator *e, Value a, Value b, Expr **second, Span span) {
  if (a.kind != VALUE_LITERAL || b.kind != VALUE_LITERAL) {
    Expr **pair = meet(e, (Value[]){a, b}, 2);
    *second = pair[1];
    return typed_value(pair[0], span);
  }
  Type type = MAX(a.expr->type, b.expr->type);
  *second = to_type(e, b, type, "this");
  return literal_value(to_type(e, a, type, "this"), span);
}

static Value apply_shift(Elaborator *e, const char *symbol, Value a, Value b, Span span) {
  expect_scalar(e, a);
  expect_scalar(e, b);
  expect_operands(e, symbol, INTEGERS, a.expr->type, a.span);
  expect_operands(e, symbol, INTEGERS, b.expr->type, b.span);
  if (a.kind == VALUE_LITERAL && b.kind == VALUE_TYPED) {
    Type type = literal_fits(a.expr, b.expr->type) ? b.expr->type : TYPE_I32;
    a = typed_value(to_type(e, a, type, "this"), span);
  }
  Expr *count = ir_convert(e->c, a.expr->type, b.expr);
  a.expr = ir_binary(e->c, symbol[0] == '<' ? OP_SHL : OP_SHR, a.expr, count);
  a.span = span;
  return a;
}

Value apply_binary(Elaborator *e, const char *symbol, Value a, Value b, Span span) {
  static const struct {
    const char *symbol;
    Op op;
    Operands operands;
  } operators[] = {
      {"+", OP_ADD, NUMBERS},    {"-", OP_SUB, NUMBERS},  {"*", OP_MUL, NUMBERS},
      {"/", OP_DIV, NUMBERS},    {"%", OP_MOD, NUMBERS},  {"<", OP_LT, NUMBERS},
      {"<=", OP_LE, NUMBERS},    {">", OP_LT, NUMBERS},   {">=", OP_LE, NUMBERS},
      {"==", OP_EQ, ANYTHING},   {"!=", OP_NE, ANYTHING}, {"&&", OP_AND, BOOLS},
      {"||", OP_OR, BOOLS},      {"&", OP_AND, INTEGERS}, {"|", OP_OR, INTEGERS},
      {"div", OP_DIV, INTEGERS}, {"^", OP_XOR, INTEGERS},
  };
  Compiler *c = e->c;
  int i = 0;
  while (i < COUNT(operators) && !same_text(operators[i].symbol, symbol)) i++;
  bool is_shift = i == COUNT(operators);
  bool is_test = !is_shift && (is_comparison(operators[i].op) || operators[i].operands == BOOLS);
  Value result = {.span = span};
  if (!is_test && apply_to_items(e, apply_operator, symbol, (Value[]){a, b}, 2, &result))
    return result;
  if (is_shift) return apply_shift(e, symbol, a, b, span);

  expect_scalar(e, a);
  expect_scalar(e, b);
  expect_operands(e, symbol, operators[i].operands, a.expr->type, a.span);
  expect_operands(e, symbol, operators[i].operands, b.expr->type, b.span);
  Expr *y = NULL;
  result = meet_pair(e, a, b, &y, span);
  Expr *x = result.expr;
  if (symbol[0] == '/' && !is_float(x->type)) {
    Type type = x->type == TYPE_I32 ? TYPE_F32 : TYPE_F64;
    x = ir_convert(c, type, x);
    y = ir_convert(c, type, y);
  }
  if (symbol[0] == '%' && is_float(x->type)) {
    result.expr = ir_sub(c, x, ir_mul(c, y, ir_unary(c, OP_FLOOR, ir_binary(c, OP_DIV, x, y))));
  } else if (operators[i].operands == BOOLS && y->has_read) {
    result.expr = operators[i].op == OP_AND ? choose_narrowly(c, x, y, ir_bool(c, false))
                                            : choose_narrowly(c, x, ir_bool(c, true), y);
  } else if (symbol[0] == '>') {
    result.expr = ir_binary(c, operators[i].op, y, x);
  } else {
    result.expr = ir_binary(c, operators[i].op, x, y);
  }
  return result;
}

Value apply_extreme(Elaborator *e, Op op, Value a, Value b, Span span) {
  Expr *y = NULL;
  Value result = meet_pair(e, a, b, &y, span);
  expect_operands(e, op == OP_MIN ? "min" : "max", NUMBERS, y->type, b.span);
  result.expr = ir_binary(e->c, op, result.expr, y);
  return result;
}

Value apply_choice(Elaborator *e, Value condition, Value then, Value otherwise, Span span) {
  Expr *test = to_type(e, condition, TYPE_BOOL, "a condition");
  bool are_alike = then.kind == otherwise.kind;
  if (are_alike && condition.kind == VALUE_LITERAL &&
      (then.kind == VALUE_LITERAL || then.kind == VALUE_STAGE))
    return test->bits ? then : otherwise;
  if (!are_alike || then.kind != VALUE_TUPLE) {
    Expr **arms = meet(e, (Value[]){then, otherwise}, 2);
    return typed_value(choose_narrowly(e->c, test, arms[0], arms[1]), span);
  }
  if (then.count != otherwise.count)
    fail(e->c, "type", otherwise.span, "this tuple has %d values\ngive it %d, like the other arm",
         otherwise.count, then.count);
  Value tuple = {VALUE_TUPLE, span, then.count, .items = NEW_ARRAY(e->c, Value, then.count)};
  step_inside(e, span);
  for (int i = 0; i < then.count; i++)
    tuple.items[i] = apply_choice(e, condition, then.items[i], otherwise.items[i], span);
  e->depth--;
  return tuple;
}
