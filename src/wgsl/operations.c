// Each operation in WGSL, with the language's meaning where WGSL's own differs.
#include <float.h>
#include <math.h>

#include "support/host.h"
#include "wgsl/shader.h"

typedef struct {
  const char *name, *text;
} Function;

// WGSL's division truncates, and gives the dividend when the divisor is 0.
static const Function euclidean_div = {
    "euclidean_div", "(a: i32, b: i32) -> i32 {\n"
                     "  let q = a / b;\n"
                     "  let is_over = a - q * b < 0;\n"
                     "  return select(select(q, q - sign(b), is_over), 0, b == 0);\n"
                     "}\n"};

static const Function euclidean_mod = {"euclidean_mod",
                                       "(a: i32, b: i32) -> i32 {\n"
                                       "  let r = a - a / b * b;\n"
                                       "  return select(select(r, r + abs(b), r < 0), 0, b == 0);\n"
                                       "}\n"};

// A GPU multiplies by a reciprocal, which can make 6 / 3 just less than 2, and its floor 1.
// Halves matter too, since they are the ties of rounding.
static const Function refined_quotient = {"refined_quotient",
                                          "(a: f32, b: f32) -> f32 {\n"
                                          "  let q = a / b;\n"
                                          "  let near = round(2 * q) * 0.5;\n"
                                          "  return select(q, near, near * b == a);\n"
                                          "}\n"};

// A driver may take it that a float equals itself.
#define IS_NAN "(bitcast<u32>(v) & 0x7fffffff) > 0x7f800000"
static const Function not_a_number = {"not_a_number",
                                      "(v: f32) -> bool {\n  return " IS_NAN ";\n}\n"};

// WGSL's casts stop at the last integer that is also a float, and leave NaN open.
static const Function saturated_i32 = {"saturated_i32",
                                       "(v: f32) -> i32 {\n"
                                       "  let whole = select(i32(v), 0x7fffffff, v >= 0x1p31f);\n"
                                       "  return select(whole, 0, " IS_NAN ");\n"
                                       "}\n"};

static const Function saturated_u32 = {"saturated_u32",
                                       "(v: f32) -> u32 {\n"
                                       "  let whole = select(u32(v), 0xffffffffu, v >= 0x1p32f);\n"
                                       "  return select(whole, 0u, " IS_NAN ");\n"
                                       "}\n"};

// A driver cannot rearrange arithmetic across this.
static const Function fenced = {
    "fenced", "(v: f32) -> f32 {\n  return bitcast<f32>(bitcast<u32>(v) | " OPAQUE_ZERO ");\n}\n"};

static const char *call(Shader *s, const Function *function, const char *arguments) {
  if (set_add(s->c, &s->names, (void *)function))
    append(s->c, &s->declarations, "\nfn %s%s", function->name, function->text);
  return format(s->c, "%s(%s)", function->name, arguments);
}

static const char *text_of_float(Shader *s, const Expr *e) {
  enum { EXACT_DIGITS = 17 };
  double value = ir_number_of(e);
  // A literal must be finite, and so must whatever the shader's compiler can work out.
  if (value != 0 && !(fabs(value) >= FLT_MIN && fabs(value) <= FLT_MAX))
    return format(s->c, "bitcast<f32>(0x%xu | " OPAQUE_ZERO ")", (unsigned)e->bits);
  for (int digits = 1;; digits++) {
    const char *text = format(s->c, "%.*g", digits, value);
    double read = read_number(text);
    bool is_exact = fabs(read) <= FLT_MAX && (float)read == value;
    if (digits == EXACT_DIGITS || (is_exact && (fabs(value) >= 1e6 || !strchr(text, '+'))))
      return format(s->c, signbit(value) ? "(%sf)" : "%sf", text);
  }
}

const char *text_of_constant(Shader *s, const Expr *e) {
  if (e->type == TYPE_F32) return text_of_float(s, e);
  if (e->type == TYPE_BOOL) return e->bits ? "true" : "false";
  if (e->type == TYPE_U32) return format(s->c, "%uu", (unsigned)e->bits);
  return format(s->c, e->bits < 0 ? "i32(%d)" : "%di", (int)e->bits);
}

static bool is_whole_number(const Expr *e) {
  if (is_const(e))
    return ir_number_of(e) == trunc(ir_number_of(e)) && fabs(ir_number_of(e)) <= 0x1p32;
  return e->op == OP_CONVERT && is_integer(e->args[0]->type);
}

// Multiplies by the reciprocal in two parts, the first so short that its product is exact. That is
// quicker than a GPU's division, and for a byte over 255 has the bits of a true one.
static const char *split_quotient(Shader *s, const Expr *e, const char *a) {
  Compiler *c = s->c;
  const Expr *dividend = e->args[0];
  if (!is_const(e->args[1]) || !is_whole_number(dividend) ||
      !range_within(dividend->range, -0x1p18, 0x1p18))
    return NULL;
  double reciprocal = 1 / ir_number_of(e->args[1]);
  if (!(fabs(reciprocal) > 1e-20 && fabs(reciprocal) < 1e20)) return NULL;
  int dividend_bits =
      1 + log2_floor((uint64_t)MAX(1, MAX(-dividend->range.lo, dividend->range.hi)));
  int scale = FLT_MANT_DIG - dividend_bits - 1 - ilogb(reciprocal);
  double high = ldexp(trunc(ldexp(reciprocal, scale)), -scale);
  const char *exact = format(c, "%s * %s", a, text_of_float(s, ir_float(c, TYPE_F32, high)));
  return format(c, "%s + %s * %s", call(s, &fenced, exact), a,
                text_of_float(s, ir_float(c, TYPE_F32, reciprocal - high)));
}

static const char *text_of_quotient(Shader *s, const Expr *e, const char *a, const char *b) {
  const char *split = split_quotient(s, e, a);
  if (split) return split;
  if (is_whole_number(e->args[0]) && is_whole_number(e->args[1]))
    return call(s, &refined_quotient, format(s->c, "%s, %s", a, b));
  return format(s->c, "%s / %s", a, b);
}

static const char *text_of_division(Shader *s, const Expr *e, const char *a, const char *b) {
  Compiler *c = s->c;
  const Expr *divisor = e->args[1];
  if (is_float(e->type)) return text_of_quotient(s, e, a, b);
  if (is_int_const(divisor, 0)) return text_of_constant(s, divisor);
  if (is_const(divisor) && is_power_of_two(divisor->bits)) {
    if (e->op == OP_DIV) return format(c, "%s >> %d", a, log2_floor(divisor->bits));
    return format(c, "%s & %lld", a, (long long)divisor->bits - 1);
  }
  const char *plain = format(c, "%s %c %s", a, e->op == OP_DIV ? '/' : '%', b);
  if (e->args[0]->range.lo >= 0 && divisor->range.lo > 0) return plain;
  if (e->type == TYPE_U32) return format(c, "select(%s, 0u, %s == 0u)", plain, b);
  return call(s, e->op == OP_DIV ? &euclidean_div : &euclidean_mod, format(c, "%s, %s", a, b));
}

// Ranges were worked out for exact floats. Holding the integer to its own keeps all later ones
// true.
static const char *text_of_truncation(Shader *s, const Expr *e, const char *a) {
  Compiler *c = s->c;
  Range from = e->args[0]->range;
  const char *text = NULL;
  if (range_within(from, e->type == TYPE_I32 ? -0x1p30 : 0, 0x1p30)) {
    text = format(c, "%s(%s)", type_name(e->type), a);
  } else {
    text = call(s, e->type == TYPE_I32 ? &saturated_i32 : &saturated_u32, a);
  }
  if (is_whole_range(e->range, e->type)) return text;
  return format(c, "clamp(%s, %s, %s)", text,
                text_of_constant(s, ir_number(c, e->type, e->range.lo)),
                text_of_constant(s, ir_number(c, e->type, e->range.hi)));
}

static const char *text_of_extreme(Shader *s, const Expr *e, const char *a, const char *b) {
  bool is_min = e->op == OP_MIN;
  if (!e->args[0]->range.nan && !e->args[1]->range.nan)
    return format(s->c, "%s(%s, %s)", is_min ? "min" : "max", a, b);
  return format(s->c, "select(%s, %s, %s %c %s)", a, b, b, is_min ? '<' : '>', a);
}

// Adding so large a number is a way to round. A driver may cancel it against a later subtraction.
static bool rounds_by_adding(const Expr *e) {
  for (int i = 0; i < 2 && e->type == TYPE_F32; i++) {
    if (is_const(e->args[i]) && fabs(ir_number_of(e->args[i])) >= 0x1p23) return true;
  }
  return false;
}

static bool is_arithmetic(const Expr *e) {
  return e->type == TYPE_F32 && is_one_of(e->op, ON(ADD) | ON(SUB) | ON(MUL) | ON(DIV));
}

static bool is_sum(const Expr *e) {
  return is_one_of(e->op, ON(ADD) | ON(SUB));
}

// A driver would turn a constant divisor into its reciprocal, and merge the constants of two steps.
// Hiding the constant costs nothing for each point.
static const char *text_of_operand(Shader *s, const Expr *e, int i, const char *text) {
  if (!is_arithmetic(e) || !is_const(e->args[i])) return text;
  const Expr *other = e->args[1 - i];
  bool may_merge = is_arithmetic(other) && is_sum(other) == is_sum(e);
  return e->op == OP_DIV || may_merge ? call(s, &fenced, text) : text;
}

static const char *text_of_shift(Shader *s, const Expr *e, const char *a, const char *b) {
  const Expr *count = e->args[1];
  b = is_const(count) ? format(s->c, "%du", (int)(count->bits & 31)) : format(s->c, "u32(%s)", b);
  return format(s->c, "%s %s %s", a, e->op == OP_SHL ? "<<" : ">>", b);
}

static const char *const infixes[OP_COUNT] = {
    [OP_ADD] = "+", [OP_SUB] = "-", [OP_MUL] = "*", [OP_AND] = "&", [OP_OR] = "|",
    [OP_XOR] = "^", [OP_EQ] = "==", [OP_NE] = "!=", [OP_LT] = "<",  [OP_LE] = "<=",
};

static const char *const prefixes[OP_COUNT] = {
    [OP_NOT] = "!",
    [OP_NEG] = "-",
    [OP_ABS] = "abs",
    [OP_SQRT] = "sqrt",
    [OP_FLOOR] = "floor",
    [OP_CEIL] = "ceil",
    [OP_TRUNC] = "trunc",
    [OP_ROUND] = "round",
    [OP_POPCOUNT] = "countOneBits",
    [OP_CLZ] = "countLeadingZeros",
    [OP_CTZ] = "countTrailingZeros",
};

const char *text_of_operation(Shader *s, const Expr *e, const char *const *args) {
  Compiler *c = s->c;
  const char *a = text_of_operand(s, e, 0, args[0]);
  const char *b = e->count > 1 ? text_of_operand(s, e, 1, args[1]) : a;
  switch (e->op) {
  case OP_DIV:
  case OP_MOD: return text_of_division(s, e, a, b);
  case OP_MIN:
  case OP_MAX: return text_of_extreme(s, e, a, b);
  case OP_SHL:
  case OP_SHR: return text_of_shift(s, e, a, b);
  case OP_ABSD: return format(c, "max(%s, %s) - min(%s, %s)", a, b, a, b);
  case OP_SELECT: return format(c, "select(%s, %s, %s)", args[2], b, a);
  case OP_BITS: return format(c, "bitcast<%s>(%s)", type_name(e->type), a);
  case OP_CONVERT:
    if (is_float(e->args[0]->type)) return text_of_truncation(s, e, a);
    return format(c, "%s(%s)", type_name(e->type), a);
  default: break;
  }
  if ((e->op == OP_NE || e->op == OP_EQ) && e->args[0] == e->args[1] && is_float(e->args[0]->type))
    return format(c, "%s%s", e->op == OP_EQ ? "!" : "", call(s, &not_a_number, a));
  if (prefixes[e->op]) return format(c, "%s(%s)", prefixes[e->op], a);
  if (e->op == OP_ADD && rounds_by_adding(e)) return call(s, &fenced, format(c, "%s + %s", a, b));
  bool is_unequal = e->op == OP_XOR && e->type == TYPE_BOOL;
  return format(c, "%s %s %s", a, infixes[is_unequal ? OP_NE : e->op], b);
}
