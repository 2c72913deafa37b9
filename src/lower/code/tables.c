// A costly function of one byte becomes a lookup in a table that is filled once for each run.
#include "analysis/cost.h"
#include "lower/lowering.h"

enum { MAX_ENTRIES = 256, MIN_COST = 16, MAX_TABLES = 64, TABLE_LANES = 4 };

// What a node's value depends on, other than params.
typedef struct {
  Expr *key; // the one small integer; NULL if there is none, or the node itself if there is more
  bool feeds_wider; // something that depends on more than the key uses it
  int users;
} Feed;

typedef struct {
  Lowering *l;
  Map feeds;
  Map chosen;
  Map *tables; // from the function, in terms of one shared variable for each range, to its stage
} Finder;

static bool is_small(const Expr *e) {
  return e->type == TYPE_I32 && e->has_read && e->range.hi - e->range.lo < MAX_ENTRIES;
}

static Feed *feed_of(const Finder *f, const Expr *e) {
  return map_get(&f->feeds, e);
}

static void find_feed(Finder *f, Expr *e) {
  Feed *feed = NEW(f->l->c, Feed);
  map_put(f->l->c, &f->feeds, e, feed);
  if (ir_is_uniform(e)) return;
  // A lookup would read its key even where the condition says that it is not there.
  bool is_mixed = is_one_of(e->op, ON(READ) | ON(VAR) | ON(FOLD)) || is_narrowing(e);
  for (int i = 0; i < e->count; i++) {
    Feed *arg = feed_of(f, e->args[i]);
    if (!arg || !arg->key) continue;
    is_mixed |= !is_small(arg->key) || (feed->key && feed->key != arg->key);
    feed->key = arg->key;
    arg->users++;
  }
  if (is_mixed) feed->key = e;
  for (int i = 0; i < e->count && is_mixed; i++) {
    if (feed_of(f, e->args[i])) feed_of(f, e->args[i])->feeds_wider = true;
  }
}

static double cost_from_key(const Finder *f, Map *seen, Expr *e) {
  const Feed *feed = feed_of(f, e);
  if (!feed || !feed->key || feed->key == e || !set_add(f->l->c, seen, e)) return 0;
  double cost = operation_cost(e);
  for (int i = 0; i < e->count; i++) cost += cost_from_key(f, seen, e->args[i]);
  return cost;
}

static double cost_of(const Finder *f, Expr *e) {
  return cost_from_key(f, &(Map){0}, e);
}

// Several values that are cheap steps from one costly value share a lookup of that.
static Expr *shared_costly_part(const Finder *f, Expr *e) {
  double whole = cost_of(f, e);
  Expr *best = e;
  Exprs parts = nodes_of(f->l->c, &e, 1);
  for (int i = parts.count - 1; i >= 0; i--) {
    Expr *part = parts.items[i];
    const Feed *feed = feed_of(f, part);
    if (feed->key != feed_of(f, e)->key || feed->users < 2) continue;
    if (whole - cost_of(f, part) <= MIN_COST / 2.0) best = part;
  }
  return best;
}

Stage *new_table(Lowering *l, Exprs variables, Exprs values, const Box *box) {
  Compiler *c = l->c;
  Stage *stage = new_stage(c, l->program, variables.count, NULL, false);
  stage->table.name = format(c, "table_%d", l->tables.count + 1);
  for (int d = 0; d < variables.count; d++) stage->variables[d] = variables.items[d];
  define_stage(c, stage, values.items, values.count);
  extend_plan(l->plan);
  placement_of(l->plan, stage)->is_inlined = false;
  Target target = target_of(l->plan, stage, 0);
  set_loop_kind(&target, split_loop(&target, 0, loop_at(target.plan, 0)->name, NULL, TABLE_LANES),
                LOOP_VECTOR);
  Inlined *code = NEW(c, Inlined);
  *code = (Inlined){stage->variables, values.items, .filter = NULL};
  map_put(c, l->codes, target.definition, code);
  PUSH(c, l->tables, (LookupTable){stage, *box});
  return stage;
}

static Stage *table_of(Lowering *l, Expr *function, Expr *variable) {
  Compiler *c = l->c;
  Exprs values = {0};
  PUSH(c, values, function);
  Box box = {ir_bool(c, true),
             {ir_number(c, TYPE_I64, variable->range.lo)},
             {ir_number(c, TYPE_I64, variable->range.hi)}};
  return new_table(l, (Exprs){&variable, 1, 1}, values, &box);
}

static Expr *keep_uniform(Rewriter *rewriter, Expr *e) {
  (void)rewriter;
  return ir_is_uniform(e) ? e : NULL;
}

// Keys with one range share a variable, so that equal functions of them share a table.
static Expr *variable_for(Finder *f, const Expr *key) {
  Compiler *c = f->l->c;
  const Expr *lo = ir_number(c, TYPE_I32, key->range.lo);
  int entries = (int)(key->range.hi - key->range.lo) + 1;
  if (!map_get_tagged(f->tables, lo, entries))
    map_put_tagged(c, f->tables, lo, entries, ir_variable(c, "x", TYPE_I32, key->range));
  return map_get_tagged(f->tables, lo, entries);
}

static Expr *look_up(Rewriter *rewriter, Expr *e) {
  Compiler *c = rewriter->c;
  Finder *f = rewriter->context;
  if (!e->has_read) return e;
  if (!map_get(&f->chosen, e)) return NULL;
  Expr *key = feed_of(f, e)->key;
  Expr *variable = variable_for(f, key);
  Rewriter abstraction = {c, keep_uniform, NULL, {0}};
  rewriter_bind(&abstraction, key, variable);
  Expr *function = rewrite(&abstraction, e);
  Stage *stage = map_get(f->tables, function);
  if (!stage && f->l->tables.count == MAX_TABLES) return NULL;
  if (!stage) stage = table_of(f->l, function, variable);
  map_put(c, f->tables, function, stage);
  Expr *index = rewrite(rewriter, key);
  return ir_read(c, computed_table(stage), 0, &index, 1);
}

static void use_tables(Lowering *l, Map *tables, Inlined *code, int count) {
  Compiler *c = l->c;
  Finder f = {.l = l, .tables = tables};
  Exprs nodes = nodes_of(c, code->values, count);
  for (int i = 0; i < nodes.count; i++) find_feed(&f, nodes.items[i]);
  for (int k = 0; k < count; k++) {
    if (feed_of(&f, code->values[k])) feed_of(&f, code->values[k])->feeds_wider = true;
  }
  Map results_by_key = {0};
  Exprs results = {0};
  for (int i = 0; i < nodes.count; i++) {
    Expr *e = nodes.items[i];
    const Feed *feed = feed_of(&f, e);
    if (!feed->feeds_wider || e->depth < MIN_COST / 4 || cost_of(&f, e) < MIN_COST) continue;
    PUSH(c, results, e);
    map_put(c, &results_by_key, feed->key, map_get(&results_by_key, feed->key) ? feed->key : e);
  }
  for (int i = 0; i < results.count; i++) {
    Expr *e = results.items[i];
    bool is_alone = map_get(&results_by_key, feed_of(&f, e)->key) == e;
    set_add(c, &f.chosen, is_alone ? e : shared_costly_part(&f, e));
  }
  if (results.count)
    code->values = rewrite_all(&(Rewriter){c, look_up, &f, {0}}, code->values, count);
}

void make_tables(Lowering *l) {
  Map tables = {0};
  for (int i = 0; i < l->program->stages.count; i++) {
    const Stage *stage = l->program->stages.items[i];
    // A stage of one dimension is most likely a table already.
    bool is_lookup = stage->dimensions < 2 && !stage->port && !has_updates(stage);
    const Placement *placement = placement_of(l->plan, stage);
    if (placement->is_inlined || is_lookup || !has_technique(placement->omitted, TECHNIQUE_TABLES))
      continue;
    for (int k = 0; k < stage->definitions.count; k++)
      use_tables(l, &tables, code_of(l->codes, stage->definitions.items[k]),
                 stage->table.component_count);
  }
}
