// A resampler combines a few rows of its source, and does the same to each of them first. Rows of
// the result share those source rows, so that part can be a stage of its own.
#ifndef REWRITE_TAPS_H
#define REWRITE_TAPS_H

#include "graph/graph.h"

typedef struct {
  Stage *stage;
  Expr **values;   // the stage's, with the boundary conditions that it reads spelled out
  Expr *variable;  // its rows
  Expr *place;     // the variable for a row of the source
  Exprs functions; // of that
  Exprs rows;      // each function is taken at each of these
  Exprs uses;      // the expressions that they make: all of one function's, and then the next one's
} Taps;

// Along one of the stage's dimensions. False if it has none.
bool find_taps(Compiler *c, Stage *stage, int d, Taps *taps);
// Adds the stage `name`.
void share_taps(Compiler *c, Program *program, const Taps *taps, const char *name);

#endif
