// A reduction whose order does not matter takes several steps at a time: a vector of them where it
// runs along memory, and a pair where it adds up products.
#include <math.h>

#include "ir/affine.h"
#include "lower/code/rounds.h"

enum { LONG_RANGE = 64, MAX_LANES = 256, MAX_LANE_VARIABLES = 16, FEW = 4 };

// The bytes between the elements for consecutive values of the variable; infinite if not constant.
static double stride_along(Compiler *c, const Expr *read, Expr *variable) {
  const Buffer *buffer = buffer_read_by(read);
  double bytes = 0;
  for (int d = 0; d < read->count; d++) {
    int64_t factor = 0;
    if (!split_linear(c, read->args[d], variable, &factor, NULL)) return INFINITY;
    if (factor && !is_const(buffer->strides[d])) return INFINITY;
    if (factor) bytes += (double)factor * (double)buffer->strides[d]->bits;
  }
  return fabs(bytes);
}

static double lanes_in(const Widener *w, const Expr *loop) {
  double lanes = 1;
  for (int i = 0; i < w->stmt->lanes.count; i++) {
    if (ir_depends_on(loop, w->stmt->lanes.items[i]))
      lanes *= w->stmt->lanes.items[i]->range.hi + 1;
  }
  return lanes;
}

static double most_steps(const Expr *loop) {
  return loop->args[1]->range.hi - loop->args[0]->range.lo;
}

static bool runs_along_memory(Compiler *c, const Widener *w, Expr *loop) {
  Expr *counter = loop->fold->counter;
  double lanes = lanes_in(w, loop);
  bool is_long = most_steps(loop) >= LONG_RANGE;
  Exprs nodes = nodes_of(c, &loop, 1);
  bool reads = false;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    if (read->op != OP_READ || !ir_depends_on(read, counter)) continue;
    double stride = stride_along(c, read, counter);
    if (stride > FEW * type_bytes(buffer_read_by(read)->element)) return false;
    // Lanes that run along memory themselves need no help.
    for (int k = 0; k < w->stmt->lanes.count && !(is_long && lanes <= FEW); k++) {
      Expr *lane = w->stmt->lanes.items[k];
      if (ir_depends_on(read, lane) && stride_along(c, read, lane) < FEW * stride) return false;
    }
    reads = true;
  }
  return reads && lanes * STEPS_AT_ONCE <= MAX_LANES;
}

static bool lies_between_steps(Compiler *c, const Widener *w, Expr *loop) {
  Exprs nodes = nodes_of(c, &loop, 1);
  for (int i = 0; i < nodes.count && w->stmt->lanes.count; i++) {
    const Expr *read = nodes.items[i];
    Expr *lane = w->stmt->lanes.items[0];
    if (read->op == OP_READ && ir_depends_on(read, lane) &&
        stride_along(c, read, lane) < stride_along(c, read, loop->fold->counter))
      return true;
  }
  return false;
}

// One instruction multiplies two pairs of 16 bits, and adds their products.
static bool adds_products(const Widener *w, const Widened *r) {
  for (int k = 0; k < r->loop->fold->count; k++) {
    const Expr *total = r->loop->fold->accumulators[k];
    if (r->steps[k].op != OP_ADD || !is_short_product(r->steps[k].term)) return false;
    if (type_bits(narrowest_type(total->type, total->range)) != 32) return false;
  }
  double lanes = lanes_in(w, r->loop);
  return lanes >= FEW && 2 * lanes <= MAX_LANES && most_steps(r->loop) >= 2;
}

// The channels of a pixel are steps along memory as the pixels are. The unroller has left their
// loop for this.
static const Expr *steps_of(Widened *r) {
  const Expr *inner = fold_inside(r->loop);
  if (!inner || !is_int_const(inner->args[0], 0) || !is_const(inner->args[1]) ||
      inner->args[1]->bits < 1 || inner->args[1]->bits > MAX_CHANNELS)
    return r->loop;
  r->channel = inner->fold->counter;
  r->channels = (int)inner->args[1]->bits;
  return inner;
}

static Expr **widen_fold(Compiler *c, Widener *w, Expr *loop) {
  Widened r = {loop, NEW_ARRAY(c, Combination, loop->fold->count), .channels = 1};
  const Expr *stepping = steps_of(&r);
  for (int k = 0; k < loop->fold->count; k++) {
    if (!match_vector_step(c, stepping, k, &r.steps[k]) || r.steps[k].op != r.steps[0].op)
      return NULL;
    if (uses_accumulators(r.steps[k].term, loop->fold)) return NULL;
  }
  if (w->inner_lanes.count + w->outer_lanes.count + w->stmt->lanes.count >= MAX_LANE_VARIABLES)
    return NULL;
  bool is_along = runs_along_memory(c, w, loop);
  double most = most_steps(loop);
  if (is_along && most > STEPS_AT_ONCE) {
    r.is_long = !r.channel && most >= LONG_RANGE * VECTORS_PER_ROUND && lanes_in(w, loop) == 1;
    r.has_inner_lanes = lies_between_steps(c, w, loop);
    return in_rounds(c, w, &r);
  }
  // Lanes of floats are combined only once an accumulator has taken out their NaNs.
  bool is_whole = is_const(loop->args[0]) && is_const(loop->args[1]) && most > 1 &&
                  is_power_of_two((int64_t)most) && !is_float(r.steps[0].term->type);
  return is_along && is_whole && !r.channel ? all_at_once(c, w, loop, r.steps, (int)most) : NULL;
}

// The pairs go through all the loops of a nest, and then the steps that are left over do.
static Expr **pair_products(Compiler *c, Widener *w, Expr *outermost) {
  Widened r = {outermost, NEW_ARRAY(c, Combination, outermost->fold->count), .channels = 1};
  Exprs outer_first = {0};
  for (; fold_inside(r.loop); r.loop = fold_inside(r.loop)) PUSH(c, outer_first, r.loop);
  for (int i = outer_first.count - 1; i >= 0; i--) PUSH(c, r.around, outer_first.items[i]);
  for (int k = 0; k < r.loop->fold->count; k++) {
    if (!match_vector_step(c, r.loop, k, &r.steps[k])) return NULL;
    for (int i = 0; i < r.around.count; i++) {
      if (uses_accumulators(r.steps[k].term, r.around.items[i]->fold)) return NULL;
    }
  }
  if (!adds_products(w, &r) || runs_along_memory(c, w, r.loop)) return NULL;
  w->stmt->placement->reported |= 1U << SHORTCUT_PAIRED_PRODUCTS;
  r.is_in_pairs = true;
  return in_rounds(c, w, &r);
}

static Expr *replace_pick(Rewriter *rewriter, Expr *e) {
  Widener *w = rewriter->context;
  if (!e->has_fold) return e;
  if (e->op != OP_PICK) return NULL;
  Expr **results = map_get(&w->results, e->args[0]);
  if (!results) {
    Expr *loop = e->args[0];
    results = pair_products(rewriter->c, w, loop);
    if (!results) results = widen_fold(rewriter->c, w, rewrite(rewriter, loop));
    if (!results) results = (void *)loop;
    map_put(rewriter->c, &w->results, loop, results);
  }
  return (void *)results == e->args[0] ? NULL : results[e->bits];
}

static void widen_in_store(Compiler *c, Stmt *stmt) {
  if (stmt->kind != STMT_STORE || !has_technique(stmt->omitted, TECHNIQUE_VECTOR_REDUCTIONS))
    return;
  Widener w = {.stmt = stmt};
  Rewriter rewriter = {c, replace_pick, &w, {0}};
  rewrite_stores(&rewriter, stmt);
  if (w.inner_lanes.count) stmt->placement->reported |= 1U << TECHNIQUE_VECTOR_REDUCTIONS;
  for (int i = 0; i < stmt->lanes.count; i++) PUSH(c, w.inner_lanes, stmt->lanes.items[i]);
  for (int i = 0; i < w.outer_lanes.count; i++) PUSH(c, w.inner_lanes, w.outer_lanes.items[i]);
  stmt->lanes = w.inner_lanes;
}

void widen_reductions(Lowering *l) {
  visit_stmts(l->body, widen_in_store, l->c);
}
