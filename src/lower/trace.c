// Statements that tell the host what the loop nest does, as it does it. See docs/abi.md.
#include "analysis/narrowing.h"
#include "lower/nest/nest.h"

typedef struct {
  Lowering *l;
  Rewriter to_memory;
  int reads;
} Tracer;

// The reads that have been told of at one place. Like the code, the trace makes each just once.
typedef struct Place {
  Stmts *out;
  Map told;
  const struct Place *outer; // of an arm
} Place;

static bool was_told(const Place *place, const Expr *e, int tag) {
  return place && (map_get_tagged(&place->told, e, tag) || was_told(place->outer, e, tag));
}

static void record(Compiler *c, Stmts *out, Expr *word) {
  add_stmt(c, out, STMT_RECORD)->value = ir_narrow(c, word);
}

void trace_event(Lowering *l, TraceEvent event, const Stage *stage, Stmts *out) {
  if (!l->options.traces || stage->index < 0) return;
  record(l->c, out, ir_i32(l->c, event));
  record(l->c, out, ir_i32(l->c, stage->index));
}

void trace_box(Lowering *l, const Stage *stage, const Box *box, Stmts *out) {
  if (!l->options.traces) return;
  out = add_if(l->c, out, box->live);
  trace_event(l, TRACE_KEEP, stage, out);
  for (int i = 0; i < 2 * stage->dimensions; i++)
    record(l->c, out, i % 2 ? box->hi[i / 2] : box->lo[i / 2]);
}

static void trace_point(Tracer *t, TraceEvent event, const Stage *stage, Expr *const *site,
                        Stmts *out) {
  trace_event(t->l, event, stage, out);
  for (int d = 0; d < stage->dimensions; d++) record(t->l->c, out, rewrite(&t->to_memory, site[d]));
}

// An index may itself read stages.
static Expr *read_for_index(Rewriter *rewriter, Expr *e) {
  const Tracer *t = rewriter->context;
  if (!e->has_read) return e;
  if (e->op != OP_READ) return NULL;
  const Stage *stage = stage_read_by(e);
  if (stage->index < 0 || !is_inlined(t->l->plan, stage))
    return read_from_memory(t->l, e, rewrite_all(rewriter, e->args, e->count));
  Rewriter instance = instance_at(rewriter->c, stage, e->args);
  return rewrite(
      rewriter,
      rewrite(&instance, code_of(t->l->codes, stage->definitions.items[0])->values[e->bits]));
}

static void trace_reads(Tracer *t, Place *place, Expr *e);

static void trace_read(Tracer *t, Place *place, const Expr *read) {
  Compiler *c = t->l->c;
  const Stage *stage = stage_read_by(read);
  Expr *point = ir_make_unsimplified(
      c, (Shape){OP_READ, stage->table.types[0], 0, read->table, read->count, read->args});
  if (stage->index < 0 || was_told(place, point, 1)) return;
  map_put_tagged(c, &place->told, point, 1, point);
  if (++t->reads > MAX_TRACED_READS)
    fail(c, "limit", NO_SPAN, "%s makes too many reads at each point to trace\ninline fewer stages",
         c->subject);
  Rewriter instance = instance_at(c, stage, read->args);
  for (int k = 0; k < stage->table.component_count && is_inlined(t->l->plan, stage); k++)
    trace_reads(t, place, rewrite(&instance, stage->definitions.items[0]->values[k]));
  trace_point(t, is_inlined(t->l->plan, stage) ? TRACE_COMPUTE : TRACE_LOAD, stage, read->args,
              place->out);
}

// To stop where the code does, a trace works out the accumulators for itself, in memory.
static void trace_steps(Tracer *t, Stmts *out, const Expr *e) {
  enum { SLOT = 8 };
  Compiler *c = t->l->c;
  const Fold *fold = e->fold;
  int kept = can_stop(fold) ? fold->count : 0;
  Expr *slots = ir_plus(c, claimed_base(t->l), claim_bytes(t->l, SLOT * kept, SLOT));
  for (int k = 0; k < kept; k++)
    add_poke(c, out, slots, SLOT * k, rewrite(&t->to_memory, fold_first(e, k)));
  // A stage that gives its own index puts one reduction inside itself, so each loop counts apart.
  Rewriter own = {.c = c};
  Expr *counter = ir_variable(c, fold->counter->variable->name, TYPE_I32, fold->counter->range);
  rewriter_bind(&own, fold->counter, counter);
  Stmt *loop = add_range(c, out, counter, e->args[0], e->args[1]);
  if (kept) loop->address = ir_plus(c, slots, SLOT * (kept - 1));
  for (int k = 0; k < kept; k++) {
    Expr *held = fold->accumulators[k];
    rewriter_bind(&own, held, add_peek(c, &loop->body, "held", held->type, slots, SLOT * k));
  }
  Expr **steps = rewrite_all(&own, &e->args[first_step_of(e)], fold->count);
  Place inside = {&loop->body, {0}, NULL};
  for (int k = 0; k < fold->count; k++) trace_reads(t, &inside, steps[k]);
  for (int k = 0; k < kept; k++)
    add_poke(c, &loop->body, slots, SLOT * k, rewrite(&t->to_memory, steps[k]));
}

static void trace_reads(Tracer *t, Place *place, Expr *e) {
  Compiler *c = t->l->c;
  if (!e->has_read || was_told(place, e, 0)) return;
  set_add(c, &place->told, e);
  if (is_narrowing(e)) {
    trace_reads(t, place, e->args[0]);
    Stmt *branch = add_stmt(c, place->out, STMT_IF);
    branch->value = rewrite(&t->to_memory, e->args[0]);
    trace_reads(t, &(Place){&branch->body, {0}, place}, e->args[1]);
    trace_reads(t, &(Place){&branch->otherwise, {0}, place}, e->args[2]);
    return;
  }
  int before_loop = e->op == OP_FOLD ? first_step_of(e) : e->count;
  for (int i = 0; i < before_loop; i++) trace_reads(t, place, e->args[i]);
  if (e->op == OP_READ) trace_read(t, place, e);
  if (e->op == OP_FOLD) trace_steps(t, place->out, e);
}

// Opens loops over the block's points, and binds the definition's variables to the point in hand.
static Stmts *visit_points(Block *b, Rewriter *to_point, Stmts *out) {
  const Nest *n = b->n;
  Compiler *c = n->l->c;
  Rewriter to_counters = {.c = c};
  for (int i = b->copies.count + b->stmt->lanes.count - 1; i >= 0; i--) {
    int lanes = b->stmt->lanes.count;
    Expr *variable = i < lanes ? b->stmt->lanes.items[i] : b->copies.items[i - lanes];
    if (i == lanes - 1) trace_event(n->l, TRACE_VECTOR, n->stage, out);
    Expr *counter = ir_variable(c, "lane", TYPE_I32, variable->range);
    Expr *end = ir_number(c, TYPE_I64, variable->range.hi + 1);
    out = &add_range(c, out, counter, ir_i64(c, 0), end)->body;
    rewriter_bind(&to_counters, variable, counter);
  }
  if (b->stmt->lanes.count == 0) trace_event(n->l, TRACE_VECTOR, n->stage, out);
  for (int i = 0; i < n->plan->count; i++) {
    Expr *variable = loop_variable(n, i);
    if (variable && (n->leaves[i] & n->in_registers)) {
      out = &add_range(c, out, variable, variable->variable->begin, variable->variable->end)->body;
    } else if (variable) {
      rewriter_bind(to_point, variable, rewrite(&to_counters, rewrite(&b->to_buffers, variable)));
    }
  }
  return out;
}

void trace_block(Block *b) {
  const Nest *n = b->n;
  Compiler *c = n->l->c;
  if (!n->l->options.traces || n->l->options.omits_points || n->stage->index < 0) return;
  Tracer t = {n->l, .reads = 0};
  t.to_memory = (Rewriter){c, read_for_index, &t, {0}};
  Rewriter to_point = {.c = c};
  Place place = {visit_points(b, &to_point, &b->stmt->body), {0}, NULL};
  Exprs roots = expressions_of(c, n->stage, n->definition);
  Expr **at_point = rewrite_all(&to_point, roots.items, roots.count);
  trace_reads(&t, &place, at_point[roots.count - 1]);
  Expr *filter = rewrite(&to_point, narrowing_filter(c, n->stage, n->definition));
  place.out = add_if(c, place.out, rewrite(&t.to_memory, filter));
  for (int i = 0; i < roots.count - 1; i++) trace_reads(&t, &place, at_point[i]);
  trace_point(&t, TRACE_COMPUTE, n->stage, at_point, place.out);
}
