#include "rewrite/taps.h"

#include "ir/affine.h"
#include "rewrite/helpers.h"

enum { MIN_READS = 2, MAX_USES = 256 };

typedef struct {
  Expr *use, *function, *row;
} Tap;

typedef struct {
  Compiler *c;
  Taps *taps;
  Map rows, seen;
  ARRAY(Tap) found;
} Finder;

// Only inside a boundary condition is an index known to stay near its source.
static Expr *spell_out_boundaries(Rewriter *rewriter, Expr *e) {
  if (!e->has_read) return e;
  const Stage *stage = e->op == OP_READ ? stage_read_by(e) : NULL;
  if (!stage || !stage->is_boundary || stage->definitions.count != 1) return NULL;
  Rewriter instance = instance_at(rewriter->c, stage, rewrite_all(rewriter, e->args, e->count));
  return rewrite(rewriter, rewrite(&instance, stage->definitions.items[0]->values[e->bits]));
}

// One that steps by whole rows makes a stencil, whose rows a block shares by itself.
static bool is_resampled(Compiler *c, Expr *index, Expr *variable) {
  int64_t factor = 0;
  while (is_one_of(index->op, ON(EDGE) | ON(MIN) | ON(MAX)))
    index = index->args[!ir_depends_on(index->args[0], variable)];
  return !index->has_read && !split_linear(c, index, variable, &factor, NULL);
}

// The one index through which the expression's reads vary with the rows; NULL if none does, and the
// variable itself if there are several.
static Expr *row_of(Finder *f, Expr *e) {
  Expr *variable = f->taps->variable;
  if (!e->has_read || !ir_depends_on(e, variable)) return NULL;
  Expr *row = map_get(&f->rows, e);
  if (row) return row;
  for (int i = 0; i < e->count; i++) {
    Expr *own = row_of(f, e->args[i]);
    if (e->op == OP_READ && ir_depends_on(e->args[i], variable))
      own =
          !e->args[i]->has_read && is_resampled(f->c, e->args[i], variable) ? e->args[i] : variable;
    if (own) row = row && row != own ? variable : own;
  }
  row = row ? row : variable;
  map_put(f->c, &f->rows, e, row);
  return row;
}

// NULL unless the expression is a function of that row and of the stage's other variables.
static Expr *function_of(const Finder *f, Expr *e, Expr *row) {
  const Taps *taps = f->taps;
  // The row may move with a reduction that lies inside.
  for (int i = 0; i < row->free->count; i++) {
    if (!ir_depends_on(e, row->free->items[i])) return NULL;
  }
  Rewriter abstraction = {f->c, keep_unless_varying, taps->variable, {0}};
  rewriter_bind(&abstraction, row, taps->place);
  Expr *function = rewrite(&abstraction, e);
  for (int i = 0; i < function->free->count; i++) {
    const Expr *variable = function->free->items[i];
    if (variable == taps->variable || variable->variable->begin ||
        variable->variable->accumulates_over)
      return NULL;
  }
  return function;
}

static int reads_of_row(const Finder *f, Expr *function) {
  Exprs nodes = nodes_of(f->c, &function, 1);
  int reads = 0;
  for (int i = 0; i < nodes.count; i++)
    reads += nodes.items[i]->op == OP_READ && ir_depends_on(nodes.items[i], f->taps->place);
  return function->has_fold ? MIN_READS * reads : reads;
}

static void find_uses(Finder *f, Expr *e) {
  Expr *row = row_of(f, e);
  if (!row || !set_add(f->c, &f->seen, e) || f->found.count == MAX_USES) return;
  Expr *function = row == f->taps->variable || e->op == OP_FOLD ? NULL : function_of(f, e, row);
  if (function && reads_of_row(f, function) >= MIN_READS)
    PUSH(f->c, f->found, (Tap){e, function, row});
  // A new stage would not know what a condition says of its indices.
  for (int i = 0; i < e->count && !function && !is_narrowing(e); i++) find_uses(f, e->args[i]);
}

// Takes the function if it is used at the same rows as those taken before it. Then the new stage
// reads nothing that the old one did not.
static void take_function(const Finder *f, Expr *function) {
  Taps *taps = f->taps;
  Exprs rows = {0};
  Exprs uses = {0};
  for (int i = 0; i < f->found.count; i++) {
    if (f->found.items[i].function != function) continue;
    PUSH(f->c, rows, f->found.items[i].row);
    PUSH(f->c, uses, f->found.items[i].use);
  }
  if (taps->functions.count == 0) taps->rows = rows;
  bool is_alike = rows.count == taps->rows.count && taps->functions.count < MAX_CHANNELS;
  for (int i = 0; i < rows.count && is_alike; i++) is_alike = rows.items[i] == taps->rows.items[i];
  if (!is_alike) return;
  PUSH(f->c, taps->functions, function);
  for (int i = 0; i < uses.count; i++) PUSH(f->c, taps->uses, uses.items[i]);
}

bool find_taps(Compiler *c, Stage *stage, int d, Taps *taps) {
  if (stage->definitions.count != 1 || stage->is_boundary) return false;
  int count = stage->table.component_count;
  Expr *variable = stage->variables[d];
  *taps = (Taps){stage,
                 rewrite_all(&(Rewriter){c, spell_out_boundaries, NULL, {0}},
                             stage->definitions.items[0]->values, count),
                 variable, .place = ir_variable(c, "row", TYPE_I32, variable->range)};
  Finder f = {c, .taps = taps};
  for (int k = 0; k < count; k++) find_uses(&f, taps->values[k]);
  Map taken = {0};
  for (int i = 0; i < f.found.count; i++) {
    if (set_add(c, &taken, f.found.items[i].function)) take_function(&f, f.found.items[i].function);
  }
  return taps->functions.count;
}

void share_taps(Compiler *c, Program *program, const Taps *taps, const char *name) {
  Stage *stage = taps->stage;
  Exprs variables = {0};
  for (int d = 0; d < stage->dimensions; d++) {
    Expr *variable = stage->variables[d];
    bool is_used = variable == taps->variable;
    for (int k = 0; k < taps->functions.count; k++)
      is_used |= ir_depends_on(taps->functions.items[k], variable);
    if (is_used) PUSH(c, variables, variable);
  }
  Rewriter rename = {.c = c};
  rewriter_bind(&rename, taps->place, taps->variable);
  Exprs values = {rewrite_all(&rename, taps->functions.items, taps->functions.count),
                  taps->functions.count, 0};
  Stage *helper = new_helper_stage(c, program, stage, name, variables, values);
  Rewriter replacer = {c, keep_unless_reading, NULL, {0}};
  for (int i = 0; i < taps->uses.count; i++) {
    Expr *row = taps->rows.items[i % taps->rows.count];
    rewriter_bind(&replacer, taps->uses.items[i],
                  read_helper(c, helper, variables, taps->variable, row)[i / taps->rows.count]);
  }
  stage->definitions.items[0]->values =
      rewrite_all(&replacer, taps->values, stage->table.component_count);
  link_stages(c, program);
}
