// A long inline reduction becomes a stage of partial results, and a short reduction of those.
#ifndef REWRITE_FACTOR_H
#define REWRITE_FACTOR_H

#include "rewrite/reductions.h"

// Those in the stage's first definition that have several ranges, and can be factored.
Reductions find_regroupable(Compiler *c, Stage *stage);
bool can_factor_over(Compiler *c, const Reduction *r, const Expr *range);
// Of those ranges, the one whose steps lie furthest apart in what the reduction reads; or NULL.
Expr *slowest_range(Compiler *c, const Reduction *r);
// The reduction over the other ranges becomes the stage `name`, whose first dimension is for
// `range`. A search also makes `name.best`.
void factor_reduction(Compiler *c, Program *program, const Reduction *r, Expr *range,
                      const char *variable, const char *name);

#endif
