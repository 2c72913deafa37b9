// Expressions as text for people. Conversions between integers are left out.
#include "ir/expr.h"
#include "support/work.h"

// Shared nodes print once for each use, so long text is cut off.
enum { MAX_TEXT = 160 };

static const struct {
  const char *text;
  int precedence; // 0 for those written as calls
} spellings[OP_COUNT] = {
    [OP_ADD] = {"+", 8},
    [OP_SUB] = {"-", 8},
    [OP_MUL] = {"*", 9},
    [OP_DIV] = {"div", 9},
    [OP_MOD] = {"%", 9},
    [OP_AND] = {"&&", 2},
    [OP_OR] = {"||", 1},
    [OP_XOR] = {"^", 5},
    [OP_SHL] = {"<<", 7},
    [OP_SHR] = {">>", 7},
    [OP_EQ] = {"==", 3},
    [OP_NE] = {"!=", 3},
    [OP_LT] = {"<", 3},
    [OP_LE] = {"<=", 3},
    [OP_MIN] = {"min", 0},
    [OP_MAX] = {"max", 0},
    [OP_ABSD] = {"absd", 0},
    [OP_NOT] = {"!", 0},
    [OP_NEG] = {"-", 0},
    [OP_ABS] = {"abs", 0},
    [OP_SQRT] = {"sqrt", 0},
    [OP_FLOOR] = {"floor", 0},
    [OP_CEIL] = {"ceil", 0},
    [OP_TRUNC] = {"trunc", 0},
    [OP_ROUND] = {"round", 0},
    [OP_POPCOUNT] = {"popcount", 0},
    [OP_CLZ] = {"leading_zeros", 0},
    [OP_CTZ] = {"trailing_zeros", 0},
    [OP_SELECT] = {"select", 0},
    [OP_BITS] = {"bits", 0},
    [OP_KNOWN] = {"known_range", 0},
    [OP_EDGE] = {"edge", 0},
    [OP_INSIDE] = {"inside", 0},
    [OP_FOLD] = {"loop", 0},
    [OP_PICK] = {"result", 0},
    [OP_PREFIX] = {"prefix", 0},
};

typedef struct {
  Compiler *c;
  Text *out;
  int limit;
} Printer;

static void print(Printer *p, const Expr *e, int loosest);

static void print_constant(Printer *p, const Expr *e) {
  if (e->type == TYPE_BOOL) {
    append(p->c, p->out, "%s", e->bits ? "true" : "false");
  } else if (is_float(e->type)) {
    spend_on_digits(p->c, ir_number_of(e));
    append(p->c, p->out, "%g", ir_number_of(e));
  } else {
    append(p->c, p->out, "%lld", (long long)e->bits);
  }
}

static void print_call(Printer *p, const Expr *e, const char *name) {
  append(p->c, p->out, "%s(", name);
  for (int i = 0; i < e->count; i++) {
    if (i) append(p->c, p->out, ", ");
    print(p, e->args[i], 0);
  }
  append(p->c, p->out, ")");
}

static void print_infix(Printer *p, const Expr *e, int loosest) {
  int precedence = spellings[e->op].precedence;
  const char *symbol = spellings[e->op].text;
  const Expr *right = e->args[1];
  if (e->op == OP_DIV && is_float(e->type)) symbol = "/";
  if ((e->op == OP_AND || e->op == OP_OR) && e->type != TYPE_BOOL) symbol++;
  if (precedence < loosest) append(p->c, p->out, "(");
  print(p, e->args[0], precedence);
  if (e->op == OP_ADD && is_const(right) && right->range.hi < 0) {
    append(p->c, p->out, " - %.10g", -ir_number_of(right));
  } else {
    append(p->c, p->out, " %s ", symbol);
    print(p, right, precedence + 1);
  }
  if (precedence < loosest) append(p->c, p->out, ")");
}

static void print(Printer *p, const Expr *e, int loosest) {
  if (p->out->count > p->limit) {
    append(p->c, p->out, "...");
  } else if (is_const(e)) {
    print_constant(p, e);
  } else if (e->op == OP_VAR) {
    append(p->c, p->out, "%s", e->variable->name);
  } else if (e->op == OP_READ) {
    print_call(p, e, e->table->name);
  } else if (e->op == OP_CONVERT && is_integer(e->type) && is_integer(e->args[0]->type)) {
    print(p, e->args[0], loosest);
  } else if (e->op == OP_CONVERT) {
    print_call(p, e, type_name(e->type));
  } else if (is_when(e)) {
    print_call(p, e, "when");
  } else if (spellings[e->op].precedence) {
    print_infix(p, e, loosest);
  } else {
    print_call(p, e, spellings[e->op].text);
  }
}

void ir_print(Compiler *c, Text *out, const Expr *e) {
  print(&(Printer){STATE(c), out, out->count + MAX_TEXT}, e, 0);
}

const char *ir_text(Compiler *c, const Expr *e) {
  Text text = {0};
  ir_print(c, &text, e);
  return text_of(&text);
}
