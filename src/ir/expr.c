// Interning: equal nodes are one node.
#include "ir/expr.h"

#include <math.h>

#include "ir/analysis.h"
#include "support/diagnostics.h"
#include "support/work.h"

enum { WORK_OF_MAKING = 10 };

static const VarSet no_variables = {0};

static bool set_has(const VarSet *set, const Expr *variable) {
  for (int i = 0; i < set->count; i++) {
    if (set->items[i] == variable) return true;
  }
  return false;
}

static VarSet *new_set(Compiler *c, int capacity) {
  return allocate(c, sizeof(VarSet) + (size_t)capacity * sizeof(Expr *));
}

static bool is_subset(const VarSet *part, const VarSet *whole) {
  int found = 0;
  for (int i = 0; i < whole->count && found < part->count; i++)
    found += whole->items[i] == part->items[found];
  return found == part->count;
}

static const VarSet *set_union(Compiler *c, const VarSet *a, const VarSet *b) {
  if (a == b || is_subset(b, a)) return a;
  if (is_subset(a, b)) return b;
  VarSet *both = new_set(c, a->count + b->count);
  int i = 0;
  int j = 0;
  while (i < a->count || j < b->count) {
    bool takes_a = j == b->count || (i < a->count && a->items[i]->id <= b->items[j]->id);
    Expr *next = takes_a ? a->items[i++] : b->items[j++];
    if (!both->count || both->items[both->count - 1] != next) both->items[both->count++] = next;
  }
  return both;
}

static const VarSet *without_bound_variables(Compiler *c, const VarSet *set, const Fold *fold) {
  VarSet *rest = new_set(c, set->count);
  for (int i = 0; i < set->count; i++) {
    bool is_bound = set->items[i] == fold->counter;
    for (int k = 0; k < fold->count; k++) is_bound |= set->items[i] == fold->accumulators[k];
    if (!is_bound) rest->items[rest->count++] = set->items[i];
  }
  return rest;
}

bool ir_depends_on(const Expr *e, const Expr *variable) {
  return set_has(e->free, variable);
}

bool ir_is_uniform(const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    if (!e->free->items[i]->variable->is_uniform) return false;
  }
  return !e->has_read;
}

static uint32_t hash_shape(const Shape *shape) {
  uint32_t hash = mix_hash((uint32_t)shape->op << 8 | shape->type, (uint32_t)shape->bits);
  hash = mix_hash(hash, (uint32_t)((uint64_t)shape->bits >> 32));
  hash = mix_hash(hash, (uint32_t)(uintptr_t)shape->pointer);
  for (int i = 0; i < shape->count; i++) hash = mix_hash(hash, shape->args[i]->id);
  return hash;
}

static bool has_shape(const Expr *e, const Shape *shape) {
  if (e->op != shape->op || e->type != shape->type || e->bits != shape->bits) return false;
  if (e->pointer != shape->pointer || e->count != shape->count) return false;
  for (int i = 0; i < e->count; i++) {
    if (e->args[i] != shape->args[i]) return false;
  }
  return true;
}

static void grow_table(Compiler *c) {
  ExprTable *table = &STATE(c)->exprs;
  ExprTable old = *table;
  table->capacity = old.capacity ? 4 * old.capacity : 2048;
  table->slots = NEW_ARRAY(c, Expr *, table->capacity);
  for (uint32_t i = 0; i < old.capacity; i++) {
    if (!old.slots[i]) continue;
    uint32_t at = old.slots[i]->hash & (table->capacity - 1);
    while (table->slots[at]) at = (at + 1) & (table->capacity - 1);
    table->slots[at] = old.slots[i];
  }
}

static Expr **find_slot(Compiler *c, const Shape *shape, uint32_t hash) {
  ExprTable *table = &STATE(c)->exprs;
  if (2 * table->count >= table->capacity) grow_table(c);
  uint32_t at = hash & (table->capacity - 1);
  while (table->slots[at] &&
         !(table->slots[at]->hash == hash && has_shape(table->slots[at], shape)))
    at = (at + 1) & (table->capacity - 1);
  return &table->slots[at];
}

static void check_size(Compiler *c, const Expr *e) {
  const char *subject = STATE(c)->subject ? STATE(c)->subject : "this program";
  Span span = STATE(c)->subject_span ? *STATE(c)->subject_span : NO_SPAN;
  if (e->depth > MAX_EXPRESSION_DEPTH)
    fail(c, "limit", span,
         "%s has an expression over %d operations deep\nuse a reduction, or inline fewer stages",
         subject, MAX_EXPRESSION_DEPTH);
  if (e->id > MAX_EXPRESSION_NODES)
    fail(c, "limit", span, "%s makes too much code\ninline or unroll less", subject);
}

static bool reads_as_written(const Shape *shape) {
  bool reads = shape->op == OP_READ && ((const Table *)shape->pointer)->is_as_written;
  for (int i = 0; i < shape->count; i++) reads |= shape->args[i]->is_as_written;
  return reads;
}

static Expr *new_node(Compiler *c, const Shape *shape, Range range) {
  Expr *e = allocate(c, sizeof(Expr) + (size_t)shape->count * sizeof(Expr *));
  *e = (Expr){.op = shape->op,
              .type = shape->type,
              .count = shape->count,
              .id = ++STATE(c)->exprs.count,
              .has_read = shape->op == OP_READ,
              .has_fold = shape->op == OP_FOLD || shape->op == OP_PREFIX,
              .has_select = shape->op == OP_SELECT,
              .has_when = shape->op == OP_SELECT && shape->bits,
              .is_as_written = reads_as_written(shape),
              .range = range,
              .free = &no_variables,
              .bits = shape->bits,
              .pointer = shape->pointer};
  // Backwards, so that a fold's variables are bound in its steps alone.
  for (int i = shape->count - 1; i >= 0; i--) {
    Expr *arg = e->args[i] = shape->args[i];
    e->depth = MAX(e->depth, arg->depth + 1);
    e->has_read |= arg->has_read;
    e->has_fold |= arg->has_fold;
    e->has_select |= arg->has_select;
    e->has_when |= arg->has_when;
    e->free = set_union(c, e->free, arg->free);
    if (e->op == OP_FOLD && i == first_step_of(e))
      e->free = without_bound_variables(c, e->free, e->fold);
  }
  spend(c, e->count * e->free->count / 4);
  check_size(c, e);
  return e;
}

static Expr *intern(Compiler *c, const Shape *shape, const Range *range) {
  uint32_t hash = hash_shape(shape);
  Expr **slot = find_slot(c, shape, hash);
  if (!*slot) {
    *slot = new_node(c, shape, range ? *range : range_of_shape(shape));
    (*slot)->hash = hash;
  }
  return *slot;
}

Expr *ir_make_unsimplified(Compiler *c, Shape shape) {
  return intern(c, &shape, NULL);
}

Expr *ir_variable(Compiler *c, const char *name, Type type, Range range) {
  Variable *variable = NEW(c, Variable);
  variable->name = name;
  Expr *e = new_node(c, &(Shape){.op = OP_VAR, .type = type, .pointer = variable}, range);
  VarSet *itself = new_set(c, 1);
  itself->items[itself->count++] = e;
  e->free = itself;
  return e;
}

static bool commutes(Op op, Type type) {
  if (op == OP_MIN || op == OP_MAX) return !is_float(type);
  return is_one_of(op, ON(ADD) | ON(MUL) | ON(ABSD) | ON(AND) | ON(OR) | ON(XOR) | ON(EQ) | ON(NE));
}

// Puts constants on the right, and spells shifts and masks as the arithmetic that bounds follow.
static void canonicalize(Compiler *c, Shape *shape, Expr **pair) {
  Expr *a = shape->args[0];
  Expr *b = shape->args[1];
  bool swaps = commutes(shape->op, a->type) && ir_order(a, b) > 0;
  pair[0] = swaps ? b : a;
  pair[1] = swaps ? a : b;
  shape->args = pair;
  if (!is_const(pair[1]) || !is_integer(shape->type)) return;
  int bits = type_bits(shape->type);
  int64_t constant = pair[1]->bits;
  int shift = (int)(constant & (bits - 1));
  if (shape->op == OP_SHL || (shape->op == OP_SHR && shift < bits - 1)) {
    shape->op = shape->op == OP_SHL ? OP_MUL : OP_DIV;
    pair[1] = ir_int(c, shape->type, (int64_t)(UINT64_C(1) << shift));
  } else if (shape->op == OP_AND && constant < INT32_MAX && is_power_of_two(constant + 1)) {
    shape->op = OP_MOD;
    pair[1] = ir_int(c, shape->type, constant + 1);
  }
}

static Expr *apply_rules(Compiler *c, const Rules *rules, const Shape *shape) {
  for (int i = 0; i < rules->count; i++) {
    if (!is_one_of(shape->op, rules->items[i].ops)) continue;
    Expr *result = rules->items[i].apply(c, shape);
    if (result) return result;
  }
  return NULL;
}

static bool is_one_value(Type type, Range range) {
  if (type == TYPE_NONE || range.lo != range.hi || range.nan) return false;
  return !(range.lo == 0 && range.negative_zero);
}

Expr *ir_make(Compiler *c, Shape shape) {
  Expr *pair[2];
  spend(c, WORK_OF_MAKING);
  if (shape.count == 2 && shape.op != OP_READ) canonicalize(c, &shape, pair);
  bool all_constant = !is_one_of(shape.op, ON(READ) | ON(EDGE) | ON(INSIDE) | ON(FOLD) | ON(PICK));
  for (int i = 0; i < shape.count; i++) all_constant &= is_const(shape.args[i]);
  if (all_constant)
    return intern(c, &(Shape){OP_CONST, shape.type, .bits = evaluate_shape(&shape)}, NULL);
  if (reads_as_written(&shape)) return intern(c, &shape, NULL);

  Range range = range_of_shape(&shape);
  if (is_one_value(shape.type, range)) return ir_number(c, shape.type, range.lo + 0.0);
  Expr *simpler = apply_rules(c, &common_rules, &shape);
  if (!simpler && shape.count)
    simpler = apply_rules(c, is_float(shape.args[0]->type) ? &float_rules : &integer_rules, &shape);
  return simpler ? simpler : intern(c, &shape, &range);
}

Expr *ir_with_args(Compiler *c, const Expr *e, Expr *const *args) {
  return ir_make(c, (Shape){e->op, e->type, e->bits, e->pointer, e->count, args});
}
