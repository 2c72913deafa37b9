// Which points of an update may affect one another.
#ifndef ANALYSIS_DEPENDENCES_H
#define ANALYSIS_DEPENDENCES_H

#include "graph/graph.h"

bool reads_stage(Compiler *c, Expr *e, const Stage *stage);
enum { ALL_DIMENSIONS = (1 << MAX_STAGE_DIMENSIONS) - 1 };
// In the dimensions whose bits are set.
bool reads_itself_only_at_site(const Stage *stage, const Definition *update, unsigned dimensions);
// Whether no value of the range variable touches an element that another stores, while the ranges
// whose bits are set in `fixed` stand still.
bool is_independent_range(Compiler *c, const Stage *stage, const Definition *update, Expr *range,
                          unsigned fixed);
// Whether code that stores these values at the site reads the stage nowhere else.
bool reads_only_its_site(Compiler *c, const Stage *stage, Expr *const *site, Expr *const *values);
bool moves_site(const Stage *stage, Expr *const *site, const Expr *range);
// For such code, and a range that does not move the site: the values after all of its steps.
Expr **fold_update(Compiler *c, Stage *stage, Expr *const *site, Expr *const *values, Expr *range);

#endif
