// Steps that combine an old value with a term, and so may be regrouped. None under a `while` does.
#ifndef ANALYSIS_ASSOCIATIVITY_H
#define ANALYSIS_ASSOCIATIVITY_H

#include "graph/graph.h"

typedef struct {
  Op op;
  Expr *term; // where a filter leaves the point out, it changes nothing
} Combination;

// What changes nothing that lies in the range.
Expr *identity_of(Compiler *c, Op op, Type type, Range range);
// Whether any grouping and any order give the same bits.
bool is_exact_combination(Combination combination);

// Of one accumulator of a fold. The term uses none of its accumulators.
bool match_step(Compiler *c, const Expr *fold, int accumulator, Combination *found);
// Likewise, if its steps can be taken a vector at a time.
bool match_vector_step(Compiler *c, const Expr *fold, int accumulator, Combination *found);
enum { MIN_STEPS_ACROSS = 4 }; // for that to pay
// Of one component of an update, leaving aside its filter. Nothing else in it reads the stage.
bool match_update(Compiler *c, Stage *stage, const Definition *update, int component,
                  Combination *found);
bool is_commutative_update(Compiler *c, Stage *stage, const Definition *update);

// An update that makes each point along a line from the one before it: `op(before + slope, term)`.
typedef struct {
  Combination step;
  Expr *before;
  int64_t slope; // 0 unless it is a minimum or a maximum
} Scan;

enum { MAX_SCAN_WIDTH = 256 };

// Of an update's code. Gives one for each component, or NULL.
Scan *match_scan(Compiler *c, Stage *stage, Expr *const *site, Expr *const *values, Expr *range);

#endif
