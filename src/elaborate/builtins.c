// The built-in functions. Those of mathematics are expanded from stdlib/math.ambro.
#include <math.h>

#include "analysis/narrowing.h"
#include "elaborate/elaborate.h"

enum { ANY_NUMBER = MAX_ARGUMENTS, WHOLE = -1 };

typedef struct {
  Elaborator *e;
  const struct Builtin *builtin;
  const Value *arguments;
  int count;
  Span span;
} Call;

typedef struct Builtin {
  const char *name;
  Value (*apply)(const Call *call);
  int variant; // an Op, a Type, a boundary's kind, or WHOLE if it takes a tuple as one argument
  int fewest, most;
} Builtin;

static Value result(const Call *call, Expr *expr) {
  return typed_value(expr, call->span);
}

static Expr *float_argument(const Call *call) {
  return meet_as_floats(call->e, call->arguments, 1)[0];
}

static Expr *number(const Call *call, Expr *expr) {
  if (expr->type == TYPE_BOOL)
    fail(call->e->c, "type", call->arguments[0].span, "'%s' takes numbers\nwrite i32(test)",
         call->builtin->name);
  return expr;
}

static Value cast(const Call *call) {
  return result(call, cast_value(call->e, call->arguments[0], (Type)call->builtin->variant));
}

static Value reinterpret(const Call *call) {
  Type type = (Type)call->builtin->variant;
  Expr *value = to_typed(call->e, call->arguments[0]);
  if (type_bytes(value->type) != type_bytes(type))
    fail(call->e->c, "type", call->arguments[0].span, "'%s' takes %d bits, but this is %s",
         call->builtin->name, type_bits(type), type_name(value->type));
  return result(call, ir_reinterpret(call->e->c, type, value));
}

static Value float_operation(const Call *call) {
  return result(call, ir_unary(call->e->c, (Op)call->builtin->variant, float_argument(call)));
}

// Arguments meet all at once, unless they are all literals and stay so.
static const Value *met_arguments(const Call *call) {
  bool are_literals = true;
  for (int i = 0; i < call->count; i++) are_literals &= call->arguments[i].kind == VALUE_LITERAL;
  if (are_literals) return call->arguments;
  Expr **exprs = meet(call->e, call->arguments, call->count);
  Value *values = NEW_ARRAY(call->e->c, Value, call->count);
  for (int i = 0; i < call->count; i++) values[i] = typed_value(exprs[i], call->arguments[i].span);
  return values;
}

static Value extreme(const Call *call) {
  const Value *values = met_arguments(call);
  Value best = values[0];
  for (int i = 1; i < call->count; i++)
    best = apply_extreme(call->e, (Op)call->builtin->variant, best, values[i], call->span);
  return best;
}

static Value clamp(const Call *call) {
  const Value *values = met_arguments(call);
  Value raised = apply_extreme(call->e, OP_MAX, values[1], values[0], call->span);
  return apply_extreme(call->e, OP_MIN, values[2], raised, call->span);
}

static Value mux(const Call *call) {
  Compiler *c = call->e->c;
  Expr *index = to_typed(call->e, call->arguments[0]);
  if (!is_integer(index->type)) to_type(call->e, call->arguments[0], TYPE_I32, "the index of mux");
  Expr **arms = meet(call->e, call->arguments + 1, call->count - 1);
  Expr *chosen = arms[call->count - 2];
  for (int i = call->count - 3; i >= 0; i--)
    chosen = choose_narrowly(c, ir_with_int(c, OP_EQ, index, i), arms[i], chosen);
  return result(call, chosen);
}

static Value absolute(const Call *call) {
  Value value = call->arguments[0];
  if (value.kind != VALUE_LITERAL) value.expr = to_typed(call->e, value);
  value.expr = ir_unary(call->e->c, OP_ABS, number(call, value.expr));
  return value;
}

static Value absolute_difference(const Call *call) {
  Compiler *c = call->e->c;
  Expr **pair = meet(call->e, call->arguments, 2);
  if (!is_float(number(call, pair[0])->type))
    return result(call, ir_binary(c, OP_ABSD, pair[0], pair[1]));
  return result(call, ir_unary(c, OP_ABS, ir_sub(c, pair[0], pair[1])));
}

static Value fract(const Call *call) {
  Compiler *c = call->e->c;
  Expr *value = float_argument(call);
  Expr *part = ir_sub(c, value, ir_unary(c, OP_FLOOR, value));
  Expr *args[] = {part, ir_float(c, TYPE_F64, 0), ir_float(c, TYPE_F64, 1)};
  return result(call, ir_make(c, (Shape){OP_KNOWN, part->type, .count = 3, .args = args}));
}

static Value lerp(const Call *call) {
  const Value *v = call->arguments;
  Value distance = apply_binary(call->e, "-", v[1], v[0], call->span);
  Value step = apply_binary(call->e, "*", distance, v[2], call->span);
  return apply_binary(call->e, "+", v[0], step, call->span);
}

static Value sign(const Call *call) {
  Compiler *c = call->e->c;
  Expr *value = number(call, to_typed(call->e, call->arguments[0]));
  Expr *zero = ir_number(c, value->type, 0);
  Expr *least = ir_number(c, value->type, -1);
  Expr *most = ir_number(c, value->type, 1);
  Expr *near = ir_min(c, ir_max(c, value, least), most); // which keeps a NaN, and a zero's sign
  if (!is_float(value->type)) return result(call, near);
  near = ir_select(c, ir_lt(c, zero, value), most, near);
  return result(call, ir_select(c, ir_lt(c, value, zero), least, near));
}

static Value sum_of_products(const Call *call, Value a, Value b) {
  Value products = apply_binary(call->e, "*", a, b, call->span);
  int count = 0;
  const Value *items = items_of(&products, &count);
  Value total = items[0];
  for (int i = 1; i < count; i++) total = apply_binary(call->e, "+", total, items[i], call->span);
  return total;
}

static Value dot(const Call *call) {
  return sum_of_products(call, call->arguments[0], call->arguments[1]);
}

static Value length(const Call *call) {
  int count = 0;
  const Value *items = items_of(call->arguments, &count);
  Value floats = tuple_value(call->e, meet_as_floats(call->e, items, count), count, call->span);
  return result(call, ir_unary(call->e->c, OP_SQRT, sum_of_products(call, floats, floats).expr));
}

static Value dimensions(const Call *call) {
  Value value = call->arguments[0];
  if (value.kind != VALUE_STAGE && value.kind != VALUE_DEF)
    fail(call->e->c, "type", value.span, "'dimensions' takes a stage or a def");
  int count = value.kind == VALUE_DEF ? value.def->items.count : value.stage->dimensions;
  return literal_value(ir_i64(call->e->c, count), call->span);
}

static Value is_byte_input(const Call *call) {
  Value value = call->arguments[0];
  const Port *port = value.kind == VALUE_STAGE ? value.stage->port : NULL;
  bool is_input = port && !value.stage->definitions.count;
  return literal_value(ir_bool(call->e->c, is_input && port->type == TYPE_U8), call->span);
}

static Value is_nan(const Call *call) {
  Expr *value = float_argument(call);
  return result(call, ir_binary(call->e->c, OP_NE, value, value));
}

static Value count_bits(const Call *call) {
  Expr *value = to_typed(call->e, call->arguments[0]);
  if (!is_integer(value->type)) to_type(call->e, call->arguments[0], TYPE_I32, "this argument");
  return result(call, ir_unary(call->e->c, (Op)call->builtin->variant, value));
}

static Value is_constant(const Call *call) {
  Value value = call->arguments[0];
  bool is_scalar = value.kind == VALUE_LITERAL || value.kind == VALUE_TYPED;
  return literal_value(ir_bool(call->e->c, is_scalar && is_const(value.expr)), call->span);
}

static Value tuple_of(const Call *call) {
  Elaborator *e = call->e;
  int64_t count = constant_integer(e, call->arguments[0], "the size of a tuple");
  Value item = call->arguments[1];
  if (count < 2) fail(e->c, "type", call->arguments[0].span, "a tuple holds at least 2 values");
  if (count > MAX_TUPLE_SIZE)
    fail(e->c, "limit", call->span, "a tuple holds at most %d values", MAX_TUPLE_SIZE);
  if (item.kind != VALUE_DEF)
    fail(e->c, "type", item.span, "'tuple' takes a def here\nname one that takes a position");
  Value tuple = {VALUE_TUPLE, call->span, (int)count, .items = NEW_ARRAY(e->c, Value, count)};
  for (int i = 0; i < count; i++) {
    Value position = literal_value(ir_i64(e->c, i), call->span);
    tuple.items[i] = expand_def(e, item, &position, 1, call->span);
  }
  return tuple;
}

static Value known_range(const Call *call) {
  Expr *args[] = {float_argument(call), to_type(call->e, call->arguments[1], TYPE_F64, "this"),
                  to_type(call->e, call->arguments[2], TYPE_F64, "this")};
  return result(call, ir_make(call->e->c, (Shape){OP_KNOWN, args[0]->type, 0, NULL, 3, args}));
}

static Value expand_library_def(const Call *call, const char *name, const Value *arguments,
                                int count) {
  Elaborator *e = call->e;
  // The library's own casts are no cause to warn its users.
  int warnings = e->c->warnings.count;
  Value value = expand_def(e, math_def(e, name), arguments, count, call->span);
  e->c->warnings.count = warnings;
  return value;
}

static Value math(const Call *call) {
  Expr **exprs = meet_as_floats(call->e, call->arguments, call->count);
  Value arguments[] = {result(call, exprs[0]), result(call, exprs[call->count - 1])};
  const char *name = call->builtin->name;
  if (exprs[0]->type == TYPE_F64 && strchr(name, '_')) name = strchr(name, '_') + 1;
  name = format(call->e->c, "%s_%s", name, type_name(exprs[0]->type));
  return expand_library_def(call, name, arguments, call->count);
}

static Value smoothstep(const Call *call) {
  return expand_library_def(call, "smoothstep", call->arguments, call->count);
}

static Value noise(const Call *call) {
  Value state = result(call, ir_int(call->e->c, TYPE_U32, 0));
  for (int i = 0; i < call->count; i++) {
    Value next = result(call, to_type(call->e, call->arguments[i], TYPE_I32, "this argument"));
    state = expand_library_def(call, "random_mix", (Value[]){state, next}, 2);
  }
  return expand_library_def(call, "random_unit", &state, 1);
}

static Value boundary(const Call *call) {
  return make_boundary(call->e, call->builtin->name, call->builtin->variant, call->arguments,
                       call->count, call->span);
}

static Value iterate(const Call *call) {
  return make_iteration(call->e, call->arguments, call->count, call->span);
}

static Value reduction_without_range(const Call *call) {
  fail(call->e->c, "syntax", call->span, "'%s' needs a range\nwrite %s(f(i) for i in 0..n)",
       call->builtin->name, call->builtin->name);
}

static const Builtin builtins[] = {
    {"f32", cast, TYPE_F32, 1, 1},
    {"i32", cast, TYPE_I32, 1, 1},
    {"u8", cast, TYPE_U8, 1, 1},
    {"i8", cast, TYPE_I8, 1, 1},
    {"u16", cast, TYPE_U16, 1, 1},
    {"i16", cast, TYPE_I16, 1, 1},
    {"u32", cast, TYPE_U32, 1, 1},
    {"i64", cast, TYPE_I64, 1, 1},
    {"u64", cast, TYPE_U64, 1, 1},
    {"f64", cast, TYPE_F64, 1, 1},
    {"as_i32", reinterpret, TYPE_I32, 1, 1},
    {"as_u32", reinterpret, TYPE_U32, 1, 1},
    {"as_f32", reinterpret, TYPE_F32, 1, 1},
    {"min", extreme, OP_MIN, 2, ANY_NUMBER},
    {"max", extreme, OP_MAX, 2, ANY_NUMBER},
    {"clamp", clamp, 0, 3, 3},
    {"mux", mux, 0, 2, ANY_NUMBER},
    {"abs", absolute, 0, 1, 1},
    {"absd", absolute_difference, 0, 2, 2},
    {"sqrt", float_operation, OP_SQRT, 1, 1},
    {"floor", float_operation, OP_FLOOR, 1, 1},
    {"ceil", float_operation, OP_CEIL, 1, 1},
    {"trunc", float_operation, OP_TRUNC, 1, 1},
    {"round", float_operation, OP_ROUND, 1, 1},
    {"fract", fract, 0, 1, 1},
    {"lerp", lerp, 0, 3, 3},
    {"sign", sign, 0, 1, 1},
    {"smoothstep", smoothstep, 0, 3, 3},
    {"is_nan", is_nan, 0, 1, 1},
    {"popcount", count_bits, OP_POPCOUNT, 1, 1},
    {"leading_zeros", count_bits, OP_CLZ, 1, 1},
    {"trailing_zeros", count_bits, OP_CTZ, 1, 1},
    {"is_const", is_constant, 0, 1, 1},
    {"tuple", tuple_of, 0, 2, 2},
    {"exp", math, 0, 1, 1},
    {"log", math, 0, 1, 1},
    {"exp2", math, 0, 1, 1},
    {"log2", math, 0, 1, 1},
    {"pow", math, 0, 2, 2},
    {"sin", math, 0, 1, 1},
    {"cos", math, 0, 1, 1},
    {"tan", math, 0, 1, 1},
    {"asin", math, 0, 1, 1},
    {"acos", math, 0, 1, 1},
    {"atan", math, 0, 1, 1},
    {"atan2", math, 0, 2, 2},
    {"tanh", math, 0, 1, 1},
    {"cbrt", math, 0, 1, 1},
    {"hypot", math, 0, 2, 2},
    {"fast_exp", math, 0, 1, 1},
    {"fast_log", math, 0, 1, 1},
    {"fast_pow", math, 0, 2, 2},
    {"random", noise, WHOLE, 1, ANY_NUMBER},
    {"dot", dot, WHOLE, 2, 2},
    {"length", length, WHOLE, 1, 1},
    {"dimensions", dimensions, WHOLE, 1, 1},
    {"is_byte_input", is_byte_input, WHOLE, 1, 1},
    {"repeat_edge", boundary, EDGE_CLAMP, 1, ANY_NUMBER},
    {"repeat_image", boundary, EDGE_WRAP, 1, ANY_NUMBER},
    {"mirror_image", boundary, EDGE_MIRROR, 1, ANY_NUMBER},
    {"mirror_interior", boundary, EDGE_MIRROR_INTERIOR, 1, ANY_NUMBER},
    {"constant_exterior", boundary, CONSTANT_EXTERIOR, 2, ANY_NUMBER},
    {"iterate", iterate, WHOLE, 3, ANY_NUMBER},
    {"sum", reduction_without_range, 0, 0, ANY_NUMBER},
    {"product", reduction_without_range, 0, 0, ANY_NUMBER},
    {"minimum", reduction_without_range, 0, 0, ANY_NUMBER},
    {"maximum", reduction_without_range, 0, 0, ANY_NUMBER},
    {"argmin", reduction_without_range, 0, 0, ANY_NUMBER},
    {"argmax", reduction_without_range, 0, 0, ANY_NUMBER},
};

// Seen only inside the library: a false `known_range` would let a program read out of bounds.
static const Builtin library_builtins[] = {
    {"known_range", known_range, 0, 3, 3},
    {"as_i64", reinterpret, TYPE_I64, 1, 1},
    {"as_f64", reinterpret, TYPE_F64, 1, 1},
};

static bool search(const Builtin *table, int count, const char *name, Value *found) {
  for (int i = 0; i < count; i++) {
    if (table[i].name[0] != name[0] || !same_text(table[i].name, name)) continue;
    *found = (Value){VALUE_BUILTIN, .builtin = &table[i]};
    return true;
  }
  return false;
}

static bool is_fraction(Elaborator *e, const char *name, const char *wanted, double value,
                        Value *found) {
  if (!same_text(name, wanted)) return false;
  *found = literal_value(ir_float(e->c, TYPE_F64, value), NO_SPAN);
  return true;
}

bool find_builtin(Elaborator *e, const Scope *scope, const char *name, Value *found) {
  if (search(builtins, COUNT(builtins), name, found)) return true;
  if (is_fraction(e, name, "pi", 3.14159265358979323846, found)) return true;
  while (scope->parent) scope = scope->parent;
  if (scope != e->library) return false;
  return search(library_builtins, COUNT(library_builtins), name, found) ||
         is_fraction(e, name, "infinity", INFINITY, found) ||
         is_fraction(e, name, "nan", NAN, found);
}

void suggest_builtins(Suggestion *suggestion) {
  for (int i = 0; i < COUNT(builtins); i++) consider_name(suggestion, builtins[i].name);
}

static Value apply_builtin(Elaborator *e, const void *function, const Value *arguments, int count,
                           Span span) {
  const Builtin *builtin = function;
  Value tuple = {.span = span};
  bool takes_items = builtin->variant != WHOLE && builtin->apply != boundary;
  if (takes_items && apply_to_items(e, apply_builtin, builtin, arguments, count, &tuple))
    return tuple;
  return builtin->apply(&(Call){e, builtin, arguments, count, span});
}

Value call_builtin(Elaborator *e, const Builtin *builtin, const Value *arguments, int count,
                   Span span) {
  if (count > ANY_NUMBER) fail(e->c, "limit", span, "a call has at most %d arguments", ANY_NUMBER);
  if (count < builtin->fewest || count > builtin->most)
    fail(e->c, "type", span, "'%s' takes %d%s argument%s, but is given %d%s", builtin->name,
         builtin->fewest, builtin->most == ANY_NUMBER ? " or more" : "",
         builtin->most == 1 ? "" : "s", count,
         same_text(builtin->name, "atan") ? "\nfor two, write atan2(y, x)" : "");
  return apply_builtin(e, builtin, arguments, count, span);
}
