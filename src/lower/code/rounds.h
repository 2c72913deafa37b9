// Rebuilds a reduction to take several steps at a time. Those steps become new lanes, which a fold
// `across` them then combines.
#ifndef LOWER_CODE_ROUNDS_H
#define LOWER_CODE_ROUNDS_H

#include "analysis/associativity.h"
#include "lower/lowering.h"

enum {
  STEPS_AT_ONCE = 16,
  VECTORS_PER_ROUND = 4, // with one, the loop's own counting took half of the time
};

typedef struct {
  Stmt *stmt;
  Exprs inner_lanes, outer_lanes; // that go before the statement's own, and after; innermost first
  Map results;                    // from a fold to what replaces each of its picks
  Map loops;                      // from a Fold to the new ones that all its copies share
  Expr *pair, *pairs, *quads;     // the lanes of a vector of steps
  int steps;                      // that they make
} Widener;

// A loop, and what its steps combine.
typedef struct {
  Expr *loop;
  Combination *steps;
  Expr *channel; // the counter of a short loop inside it, or NULL
  int channels;
  // The loops that carry on its totals, innermost first, if they are to be widened too.
  Exprs around;
  bool is_in_pairs;     // a round is two steps, and not vectors of them
  bool is_long;         // a round may be several vectors
  bool has_inner_lanes; // the statement's own lanes lie between its steps in memory
} Widened;

// Each gives the loop's results. This is for a loop of `width` steps.
Expr **all_at_once(Compiler *c, Widener *w, const Expr *loop, Combination *steps, int width);
// Whole rounds of steps, and then the loop as it was for those left over.
Expr **in_rounds(Compiler *c, Widener *w, const Widened *r);

#endif
