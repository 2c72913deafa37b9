// Expressions: one hash-consed graph, whose constructors fold and canonicalize.
#ifndef IR_EXPR_H
#define IR_EXPR_H

#include "ir/types.h"
#include "support/text.h"

// Each operation means what the language says: integers wrap, and division is Euclidean.
typedef enum {
  OP_CONST,
  OP_VAR,
  OP_READ, // component `bits` of the Table `table`, at the coordinates in args
  OP_ADD,
  OP_SUB,
  OP_MUL,
  OP_DIV,
  OP_MOD,
  OP_MIN,
  OP_MAX,
  OP_ABSD,
  OP_AND,
  OP_OR,
  OP_XOR,
  OP_SHL,
  OP_SHR,
  OP_EQ,
  OP_NE,
  OP_LT,
  OP_LE,
  OP_NOT,
  OP_NEG, // floats only
  OP_ABS,
  OP_SQRT,
  OP_FLOOR,
  OP_CEIL,
  OP_TRUNC,
  OP_ROUND,
  OP_POPCOUNT,
  OP_CLZ,
  OP_CTZ,
  OP_SELECT,  // args[1] if args[0] holds, else args[2]; `bits` says if it is lazy: see Laziness
  OP_CONVERT, // wraps between integers; from a float to an integer, truncates and saturates
  OP_BITS,    // reinterprets between a float and an integer
  OP_KNOWN,   // args[0], which lies between the f64 constants args[1] and args[2] unless NaN
  OP_EDGE,    // the coordinate args[0], brought into 0..args[1] by the EdgeKind `bits`
  OP_INSIDE,  // whether the coordinate args[0] lies in 0..args[1], which is likely
  OP_FOLD,    // a loop: see Fold
  OP_PICK,    // the last value of accumulator `bits` of the fold args[0]
  OP_PREFIX,  // args[0] in this lane and those before it along the lane variable args[1], combined
              // by the Op `bits`
  OP_COUNT,
} Op;

typedef enum { EDGE_CLAMP, EDGE_WRAP, EDGE_MIRROR, EDGE_MIRROR_INTERIOR } EdgeKind;

// A plain select computes both arms. A lazy one, a `when`, computes an arm only where it is taken.
typedef enum {
  WHEN_NARROWS = 1, // it must: what the other arm reads may not be there
  WHEN_COSTLY = 2,  // it pays to
} Laziness;

typedef struct Expr Expr;
typedef ARRAY(Expr *) Exprs;

// Anything that can be read: a stage, an input, or the memory that holds one of them.
typedef struct {
  const char *name;
  int component_count;
  Type *types; // of the values read
  Range *ranges;
  struct Stage *stage; // or NULL
  // Nothing that reads such a table is simplified, since refusals depend on every read.
  bool is_as_written;
  int serial; // orders reads; one that is not a stage's gets it at its first read
} Table;

typedef struct {
  const char *name;
  int loop_depth;  // of the innermost loop that its value depends on
  bool is_uniform; // a param or an extent
  bool is_extent;
  bool may_stop;          // it counts the steps of a fold that can
  bool is_going;          // see can_stop()
  Expr *begin, *end;      // of a range variable, as i64; the end is left out
  Expr *accumulates_over; // if it is an accumulator, its fold's counter
  unsigned lanes;         // once lowered: the lane variables that it varies with, one to a bit
  bool is_lane;
} Variable;

// A loop inside an expression. Its node's args are: begin and end (i64), each accumulator's first
// value, and each accumulator's next value.
typedef struct {
  Expr *counter;
  int count;
  Expr **accumulators;
  bool chooses; // each step keeps an accumulator or replaces it with a value that ignores it
  // Unless OP_CONST: its counter is a lane variable, its step combines the one accumulator with a
  // term in this way, and its first value changes nothing.
  Op across;
} Fold;

// Sorted by id.
typedef struct {
  int count;
  Expr *items[];
} VarSet;

struct Expr {
  Op op;
  Type type;
  int count, depth;
  uint32_t id, hash;
  bool has_read, has_fold, has_select, has_when;
  bool is_as_written; // it reads a Table that is, or an accumulator that stands for one
  Range range;
  const VarSet *free;
  int64_t bits; // of a constant: a float's bit pattern, or an integer extended by its sign
  union {
    void *pointer;
    Table *table;
    Variable *variable;
    Fold *fold;
  };
  Expr *args[];
};

// A node's description, before it is simplified and shared.
typedef struct {
  Op op;
  Type type;
  int64_t bits;
  void *pointer;
  int count;
  Expr *const *args;
} Shape;

Expr *ir_make(Compiler *c, Shape shape);
Expr *ir_make_unsimplified(Compiler *c, Shape shape);
Expr *ir_with_args(Compiler *c, const Expr *e, Expr *const *args);

Expr *ir_int(Compiler *c, Type type, int64_t value); // wraps
Expr *ir_float(Compiler *c, Type type, double value);
Expr *ir_number(Compiler *c, Type type, double value); // of any type; an integer saturates
Expr *ir_variable(Compiler *c, const char *name, Type type, Range range);
Expr *ir_read(Compiler *c, Table *table, int component, Expr *const *site, int count);
Expr *ir_unary(Compiler *c, Op op, Expr *a);
Expr *ir_binary(Compiler *c, Op op, Expr *a, Expr *b);
Expr *ir_select(Compiler *c, Expr *condition, Expr *then, Expr *otherwise);
Expr *ir_when(Compiler *c, int laziness, Expr *condition, Expr *then, Expr *otherwise);
Expr *ir_convert(Compiler *c, Type type, Expr *a);
Expr *ir_reinterpret(Compiler *c, Type type, Expr *a);
Expr *ir_edge(Compiler *c, EdgeKind kind, Expr *coordinate, Expr *extent);
Expr *ir_fold(Compiler *c, Fold *fold, Expr *begin, Expr *end, Expr *const *firsts,
              Expr *const *steps);
Expr *ir_pick(Compiler *c, Expr *fold, int accumulator);
// The language's cast to any element type: it saturates.
Expr *ir_cast(Compiler *c, Type element, Expr *a);
// An OP_EDGE or OP_INSIDE, in plain arithmetic.
Expr *ir_spell_out(Compiler *c, const Expr *e);

// Below 0 if `a` goes first. It depends on their structure and on which of their variables and
// tables are older, and so not on what else has been made.
int ir_order(const Expr *a, const Expr *b);
double ir_number_of(const Expr *constant);
bool ir_depends_on(const Expr *e, const Expr *variable);
// True if it reads nothing and its only variables are params and extents.
bool ir_is_uniform(const Expr *e);
void ir_print(Compiler *c, Text *out, const Expr *e);
const char *ir_text(Compiler *c, const Expr *e);

static inline bool is_const(const Expr *e) {
  return e->op == OP_CONST;
}

static inline bool is_int_const(const Expr *e, int64_t value) {
  return e->op == OP_CONST && !is_float(e->type) && e->bits == value;
}

#define ON(op) (UINT64_C(1) << OP_##op)

// `ops` is a union of ON(...).
static inline bool is_one_of(Op op, uint64_t ops) {
  return ops >> op & 1;
}

static inline bool is_comparison(Op op) {
  return is_one_of(op, ON(EQ) | ON(NE) | ON(LT) | ON(LE));
}

static inline bool is_when(const Expr *e) {
  return e->op == OP_SELECT && e->bits;
}

static inline bool is_narrowing(const Expr *e) {
  return e->op == OP_SELECT && (e->bits & WHEN_NARROWS);
}

// The args of a fold before this one are computed outside its loop.
static inline int first_step_of(const Expr *fold) {
  return 2 + fold->fold->count;
}

// Whether its last accumulator is a bool, and no step changes anything once that is false. So a
// back end may leave the loop, and nothing else needs to.
static inline bool can_stop(const Fold *fold) {
  return fold->accumulators[fold->count - 1]->variable->is_going;
}

static inline Expr *fold_first(const Expr *fold, int k) {
  return fold->args[2 + k];
}

static inline Expr *fold_step(const Expr *fold, int k) {
  return fold->args[2 + fold->fold->count + k];
}

static inline Expr *ir_bool(Compiler *c, bool truth) {
  return ir_int(c, TYPE_BOOL, truth);
}

static inline Expr *ir_i32(Compiler *c, int64_t value) {
  return ir_int(c, TYPE_I32, value);
}

static inline Expr *ir_i64(Compiler *c, int64_t value) {
  return ir_int(c, TYPE_I64, value);
}

static inline Expr *ir_add(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_ADD, a, b);
}

static inline Expr *ir_sub(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_SUB, a, b);
}

static inline Expr *ir_mul(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_MUL, a, b);
}

static inline Expr *ir_min(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_MIN, a, b);
}

static inline Expr *ir_max(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_MAX, a, b);
}

static inline Expr *ir_and(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_AND, a, b);
}

static inline Expr *ir_or(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_OR, a, b);
}

static inline Expr *ir_lt(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_LT, a, b);
}

static inline Expr *ir_le(Compiler *c, Expr *a, Expr *b) {
  return ir_binary(c, OP_LE, a, b);
}

static inline Expr *ir_not(Compiler *c, Expr *a) {
  return ir_unary(c, OP_NOT, a);
}

// An integer with a constant of its own type.
static inline Expr *ir_with_int(Compiler *c, Op op, Expr *a, int64_t b) {
  return ir_binary(c, op, a, ir_int(c, a->type, b));
}

static inline Expr *ir_plus(Compiler *c, Expr *a, int64_t b) {
  return ir_with_int(c, OP_ADD, a, b);
}

static inline Expr *ir_divide_up(Compiler *c, Expr *a, int64_t b) {
  return ir_with_int(c, OP_DIV, ir_plus(c, a, b - 1), b);
}

static inline Expr *ir_widen(Compiler *c, Expr *a) {
  return ir_convert(c, TYPE_I64, a);
}

static inline Expr *ir_narrow(Compiler *c, Expr *a) {
  return ir_convert(c, TYPE_I32, a);
}

#endif
