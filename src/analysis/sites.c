#include "analysis/sites.h"

#include "ir/rewrite.h"

Sites *sites_of(SiteFinder *finder, const Stage *stage) {
  if (!map_get(&finder->sites, stage))
    map_put(finder->c, &finder->sites, stage, NEW(finder->c, Sites));
  return map_get(&finder->sites, stage);
}

static Expr *read_at(Rewriter *instance, const Expr *read) {
  return ir_read(instance->c, read->table, 0, rewrite_all(instance, read->args, read->count),
                 read->count);
}

// The definition is computed for `at`, with its variables at these indices.
static void add_sites(SiteFinder *finder, const Stage *stage, const Definition *definition,
                      Expr *const *indices, Site at) {
  Compiler *c = finder->c;
  Rewriter instance = instance_at(c, stage, indices);
  int depth = 0;
  for (int k = 0; k < stage->table.component_count; k++)
    depth = MAX(depth, definition->values[k]->depth);
  at.depth += depth;
  for (int i = 0; i < definition->reads.count; i++) {
    const Expr *read = definition->reads.items[i].expr;
    const Stage *producer = stage_read_by(read);
    if (producer == stage || is_input(producer)) continue;
    at.read = read_at(&instance, read);
    if (map_get_tagged(&finder->seen, at.definition, (int)at.read->id)) continue;
    map_put_tagged(c, &finder->seen, at.definition, (int)at.read->id, at.read);
    Sites *sites = sites_of(finder, producer);
    PUSH(c, *sites, at);
  }
}

void pass_sites_on(SiteFinder *finder, Stage *stage, bool is_inlined) {
  const Sites *sites = sites_of(finder, stage);
  for (int i = 0; is_inlined && i < sites->count; i++)
    add_sites(finder, stage, stage->definitions.items[0], sites->items[i].read->args,
              sites->items[i]);
  for (int k = 0; !is_inlined && k < reading_definitions(stage); k++) {
    const Definition *definition = stage->definitions.items[k];
    add_sites(finder, stage, definition, stage->variables, (Site){stage, definition, NULL, 0});
  }
}
