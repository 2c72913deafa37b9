// Stages that a rewrite makes from a part of another.
#ifndef REWRITE_HELPERS_H
#define REWRITE_HELPERS_H

#include "graph/graph.h"

// It holds the values, with a dimension for each of the variables.
Stage *new_helper_stage(Compiler *c, Program *program, const Stage *owner, const char *name,
                        Exprs variables, Exprs values);
// All its components, with `index` in place of one of the variables.
Expr **read_helper(Compiler *c, Stage *helper, Exprs variables, const Expr *variable, Expr *index);

static inline const char *variable_name(const Expr *variable) {
  return variable->variable->name;
}

#endif
