#include "rewrite/helpers.h"

static const char *unused_name(Compiler *c, const char *const *names, int count, const char *name) {
  for (int i = 0; i < count; i++) {
    if (same_text(names[i], name)) return unused_name(c, names, count, format(c, "%s_", name));
  }
  return name;
}

Stage *new_helper_stage(Compiler *c, Program *program, const Stage *owner, const char *name,
                        Exprs variables, Exprs values) {
  const char *names[MAX_STAGE_DIMENSIONS] = {0};
  for (int d = 0; d < variables.count; d++)
    names[d] = unused_name(c, names, d, variable_name(variables.items[d]));
  Stage *helper = new_stage(c, program, variables.count, names, false);
  Rewriter rename = {.c = c};
  for (int d = 0; d < variables.count; d++) {
    helper->variables[d]->range = variables.items[d]->range;
    rewriter_bind(&rename, variables.items[d], helper->variables[d]);
  }
  helper->table.name = name;
  helper->span = owner->span;
  helper->is_helper = true;
  define_stage(c, helper, rewrite_all(&rename, values.items, values.count), values.count);
  return helper;
}

Expr **read_helper(Compiler *c, Stage *helper, Exprs variables, const Expr *variable, Expr *index) {
  Expr *site[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < variables.count; d++)
    site[d] = variables.items[d] == variable ? index : variables.items[d];
  Expr **reads = NEW_ARRAY(c, Expr *, helper->table.component_count);
  for (int k = 0; k < helper->table.component_count; k++)
    reads[k] = ir_read(c, &helper->table, k, site, variables.count);
  return reads;
}
