// Finds a stage's reductions, and builds others from their parts.
#ifndef REWRITE_REDUCTIONS_H
#define REWRITE_REDUCTIONS_H

#include "analysis/associativity.h"
#include "rewrite/helpers.h"

typedef struct {
  Stage *stage;
  Definition *definition;
  Expr **values;       // the definition's; an update's own ranges have become a reduction in them
  Exprs loops, ranges; // its folds and their counters, innermost first
  int count;           // of its accumulators
  // For each accumulator: how it takes a term, its first value and its range. There are no steps
  // unless all of them only combine.
  Combination *steps;
  Expr **firsts;
  Range *spans;
} Reduction;

typedef ARRAY(Reduction) Reductions;

// Those that a new stage could compute.
Reductions find_reductions(Compiler *c, Stage *stage, Definition *definition);
// A sum whose term is a stage that is just a sum, and that nothing else reads, becomes one over the
// ranges of both. That frees the order in which they are taken.
void take_in_producer(Compiler *c, Reduction *r);
// Whether any grouping and any order of its steps give the same bits.
bool is_exact(const Reduction *r);
// The stage's variables and the outer ranges that it varies with.
Exprs variables_of(Compiler *c, const Reduction *r);
Expr **terms_of(Compiler *c, const Reduction *r);
Exprs without_range(Compiler *c, Exprs ranges, const Expr *range);

// The ends are i64. A name that starts with a dot keeps the range from being rewritten.
Expr *new_range(Compiler *c, const char *name, Expr *begin, Expr *end);
// Combines the terms over the ranges, as the reduction combines its own.
Expr **reduce(Compiler *c, const Reduction *r, Expr **terms, Exprs ranges);
// With a value for each of its accumulators.
Stage *new_helper(Compiler *c, Program *program, const Reduction *r, const char *name,
                  Exprs variables, Expr **values);
// Puts the results in the reduction's place.
void replace_reduction(Compiler *c, Program *program, const Reduction *r, Expr **results);

static inline Expr *outermost_loop(const Reduction *r) {
  return r->loops.items[r->loops.count - 1];
}

#endif
