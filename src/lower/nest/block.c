// The innermost vectorized and unrolled loops, which become one statement.
//
// Each block has fast forms, for when it is whole and clear of the borders, and one compact form
// that visits its points in plain loops.
#include <math.h>

#include "ir/affine.h"
#include "ir/rewrite.h"
#include "lower/nest/nest.h"

static Expr *read_from_buffer(Rewriter *rewriter, Expr *e) {
  if (e->op != OP_READ) return NULL;
  Block *b = rewriter->context;
  b->stmt->reads_own |= stage_read_by(e) == b->n->stage;
  Expr *read = read_from_memory(b->n->l, e, rewrite_all(rewriter, e->args, e->count));
  const Box *valid = state_of(b->n->l, stage_read_by(e))->valid;
  if (read->op == OP_READ)
    map_put(rewriter->c, &b->stmt->valid_boxes, buffer_read_by(read), (void *)valid);
  return read;
}

void begin_block(Block *b, Nest *n) {
  *b = (Block){n, NEW(n->l->c, Stmt), {0}, {n->l->c, read_from_buffer, b, {0}}};
  b->stmt->kind = STMT_STORE;
  b->stmt->omitted = ~0U;
}

// Makes a variable for each value of a loop that the statement covers at once.
static Expr *widen_loop(Block *b, int loop) {
  Compiler *c = b->n->l->c;
  Expr *variable = ir_variable(c, "lane", TYPE_I32, range_between(0, fixed_extent(b->n, loop) - 1));
  if (variable->range.hi == 0) return ir_i64(c, 0);
  variable->variable->is_lane = has_loop(b->n->vectors, loop);
  Exprs *list = variable->variable->is_lane ? &b->stmt->lanes : &b->copies;
  PUSH(c, *list, variable);
  return ir_widen(c, variable);
}

void widen_loops(Block *b, LoopSet loops) {
  Nest *n = b->n;
  for (int i = n->depth - 1; i >= n->block_start; i--) {
    if (has_loop(loops, n->order[i])) bind_loop(n, n->order[i], widen_loop(b, n->order[i]));
  }
}

// Names the part of a coordinate that is the same throughout the block, so that its range is known.
static Expr *name_coordinate(Block *b, Expr *coordinate, Range range, Stmts *out) {
  Compiler *c = b->n->l->c;
  Expr *base = coordinate;
  for (int i = 0; i < b->stmt->lanes.count + b->copies.count; i++) {
    int lanes = b->stmt->lanes.count;
    base = substitute(c, base, i < lanes ? b->stmt->lanes.items[i] : b->copies.items[i - lanes],
                      ir_i32(c, 0));
  }
  Expr *offset = ir_sub(c, coordinate, base);
  if (range_within(coordinate->range, range.lo, range.hi) || offset->range.hi > 0x1p20 ||
      offset->range.lo < 0)
    return ir_narrow(c, coordinate);
  // The name hides all else of it but how often it can be halved.
  Affine sum = affine_of(base, AFFINE_EXACT);
  int64_t bits = sum.constant | MAX_CHANNELS;
  for (int i = 0; i < sum.count; i++) bits |= sum.terms[i].factor;
  int64_t unit = b->copies.count ? bits & -bits : 1;
  if (!is_const(base)) {
    range = range_between(floor(range.lo / (double)unit), floor(range.hi / (double)unit));
    base = add_let(c, out, "at", ir_narrow(c, ir_with_int(c, OP_DIV, base, unit)), range);
    base = ir_with_int(c, OP_MUL, base, unit);
  }
  return ir_add(c, ir_narrow(c, base), ir_narrow(c, offset));
}

void bind_coordinates(Block *b, int except, Stmts *out) {
  Nest *n = b->n;
  Compiler *c = n->l->c;
  for (int i = 0; i < n->plan->count; i++) {
    Expr *variable = loop_variable(n, i);
    if (!variable || i == except || (n->leaves[i] & n->in_registers)) continue;
    Expr *coordinate = ir_add(c, loop_begin(n, i), loop_value(n, i));
    rewriter_bind(&b->to_buffers, variable, name_coordinate(b, coordinate, variable->range, out));
  }
}

static void add_copies(Block *b, const Store *stores, int next) {
  Compiler *c = b->n->l->c;
  const Stage *stage = b->n->stage;
  int count = stage->table.component_count;
  if (next < 0) {
    for (int k = 0; k < count; k++) PUSH(c, b->stmt->stores, stores[k]);
    return;
  }
  Expr *variable = b->copies.items[next];
  for (int i = 0; i <= (int)variable->range.hi; i++) {
    Rewriter copy = {.c = c};
    rewriter_bind(&copy, variable, ir_i32(c, i));
    Store *copied = NEW_ARRAY(c, Store, count);
    Expr **site = rewrite_all(&copy, stores[0].site, stage->dimensions);
    for (int k = 0; k < count; k++)
      copied[k] = (Store){stores[k].buffer, site, rewrite(&copy, stores[k].value)};
    add_copies(b, copied, next - 1);
  }
}

static void make_stores(Block *b) {
  Nest *n = b->n;
  Compiler *c = n->l->c;
  const StageState *state = state_of(n->l, n->stage);
  int count = n->stage->table.component_count;
  Expr **site = site_in_memory(n->l, n->stage,
                               rewrite_all(&b->to_buffers, n->code.site, n->stage->dimensions));
  Store *stores = NEW_ARRAY(c, Store, count);
  const Expr *step = n->scans && n->values[n->scanned] ? ir_narrow(c, n->values[n->scanned]) : NULL;
  bool scans = step && step->op == OP_VAR && step->variable->is_lane;
  for (int k = 0; k < count; k++) {
    Expr *value =
        scans ? scan_in_lanes(n, &b->to_buffers, k) : rewrite(&b->to_buffers, n->code.values[k]);
    stores[k] = (Store){&state->buffers[k], site, value};
  }
  add_copies(b, stores, b->copies.count - 1);
  trace_block(b);
}

void check_block_size(const Nest *n) {
  double lanes = 1;
  double copies = n->l->copies;
  for (int i = n->block_start; i < n->depth; i++) {
    int loop = n->order[i];
    *(has_loop(n->vectors, loop) ? &lanes : &copies) *= fixed_extent(n, loop);
    if (lanes > MAX_VECTOR_LANES)
      fail(n->l->c, "limit", n->plan->loops[loop].span,
           "'%s' would have vectors of over %d lanes\nuse a smaller width", loop_label(n, loop),
           MAX_VECTOR_LANES);
    check_copies(n, loop, copies_of_code(copies, lanes));
  }
}

Expr *is_whole(const Nest *n, int except) {
  Compiler *c = n->l->c;
  Expr *whole = all_inside_tails(n, n->block, 0);
  for (int i = n->block_start; i < n->depth; i++) {
    int loop = n->order[i];
    if (loop != except)
      whole = ir_and(c, whole, ir_le(c, ir_i64(c, fixed_extent(n, loop)), loop_extent(n, loop)));
  }
  return whole;
}

static bool has_when(const Nest *n) {
  bool has = false;
  for (int d = 0; d < n->stage->dimensions; d++) has |= n->code.site[d]->has_when;
  for (int k = 0; k < n->stage->table.component_count; k++) has |= n->code.values[k]->has_when;
  return has;
}

// A few channels stay together even in the compact form, unless lanes could take different arms.
static bool stays_wide(const Nest *n, int loop) {
  const Loop *own = &n->plan->loops[loop];
  if (own->parent != NO_LOOP || own->fused_inner != NO_LOOP || n->definition->stops) return false;
  if (has_loop(n->vectors, loop) && has_when(n)) return false;
  const Expr *extent = loop_extent(n, loop);
  return is_const(extent) && extent->bits <= MAX_CHANNELS;
}

// Opens the ranges of a `while` whose site moves. Each step stores its test, for the loops to see.
static Stmts *open_stopping_loops(Block *b, Stmts *out) {
  Lowering *l = b->n->l;
  Compiler *c = l->c;
  Buffer *going = NEW(c, Buffer);
  Expr *address = ir_plus(c, claimed_base(l), claim_bytes(l, 4, 4));
  *going = (Buffer){{.name = "going"}, TYPE_I32, .ring_dimension = NO_LOOP};
  going->origin = add_let(c, out, "going", address, type_range(TYPE_I32));
  Expr *test = ir_narrow(c, rewrite(&b->to_buffers, b->n->code.filter));
  PUSH(c, b->stmt->stores, (Store){going, NULL, test});
  for (int i = b->n->definition->ranges.count - 1; i >= 0; i--) {
    Expr *range = b->n->definition->ranges.items[i];
    Stmt *loop = add_range(c, out, range, range->variable->begin, range->variable->end);
    loop->address = going->origin;
    out = &loop->body;
  }
  return out;
}

void lower_compact(Nest *n, int level, Stmts *out) {
  Compiler *c = n->l->c;
  while (level < n->depth &&
         (has_loop(n->bound, n->order[level]) || stays_wide(n, n->order[level])))
    level++;
  if (level < n->depth) {
    int index = n->order[level];
    Stmt *loop = open_loop(n, index, loop_extent(n, index), out);
    loop->label = NULL;
    lower_compact(n, level + 1,
                  add_if(c, &loop->body, all_inside_tails(n, 1U << index, ~n->bound)));
    close_loop(n, index);
    return;
  }
  Block b;
  LoopSet wide = n->block & ~n->bound;
  begin_block(&b, n);
  widen_loops(&b, wide);
  bind_coordinates(&b, NO_LOOP, out);
  if (n->definition->stops) out = open_stopping_loops(&b, out);
  make_stores(&b);
  PUSH(c, *out, b.stmt);
  for (int i = 0; i < n->plan->count; i++) {
    if (has_loop(wide, i)) bind_loop(n, i, NULL);
  }
}

static const char *describe(const Nest *n) {
  Compiler *c = n->l->c;
  Text text = {0};
  append(c, &text, "%s %s", n->definition->index ? "update" : "compute", stage_name(n->stage));
  for (int i = n->depth - 1; i >= n->block_start; i--) {
    int loop = n->order[i];
    append(c, &text, ", %s %s by %d", has_loop(n->vectors, loop) ? "vectorized" : "unrolled",
           loop_label(n, loop), fixed_extent(n, loop));
  }
  for (int i = 0; i < n->plan->count; i++) {
    if (n->plan->loops[i].range && (n->leaves[i] & n->in_registers))
      append(c, &text, ", %s in registers", loop_label(n, i));
  }
  return text_of(&text);
}

void finish_block(Block *b) {
  Nest *n = b->n;
  make_stores(b);
  for (int i = n->block_start; i < n->depth; i++) bind_loop(n, n->order[i], NULL);
  b->stmt->placement = placement_of(n->l->plan, n->stage);
  b->stmt->omitted = b->stmt->placement->omitted;
  if (n->l->options.loops) b->stmt->label = describe(n);
}

void lower_block(Nest *n, Stmts *out) {
  Compiler *c = n->l->c;
  check_block_size(n);
  if (n->definition->stops) {
    Stmt *group = add_stmt(c, out, STMT_GROUP);
    if (n->l->options.loops)
      group->label = format(c, "update %s, a point at a time until it stops", stage_name(n->stage));
    lower_compact(n, n->block_start, &group->body);
    return;
  }
  Expr *is_fast = is_whole(n, NO_LOOP);
  Block b;
  begin_block(&b, n);
  widen_loops(&b, n->block);
  bind_coordinates(&b, NO_LOOP, out);
  finish_block(&b);
  Stmt *block = add_stmt(c, out, STMT_BLOCK);
  block->value = is_fast;
  PUSH(c, block->body, b.stmt);
  if (!is_int_const(is_fast, true) || b.stmt->lanes.count)
    lower_compact(n, n->block_start, &add_stmt(c, &block->otherwise, STMT_FUNCTION)->body);
}
