// One definition's loops, as they are opened from the outside in.
#ifndef LOWER_NEST_H
#define LOWER_NEST_H

#include "analysis/associativity.h"
#include "lower/lowering.h"

// How a split copes with a factor that does not divide the extent.
typedef enum {
  TAIL_SHORTEN, // the last inner loop is shorter
  TAIL_SHIFT,   // the last inner loop starts early, and redoes some points
  TAIL_TEST,    // points past the end are skipped
} Tail;

typedef uint32_t LoopSet; // by index in the plan

typedef struct {
  Lowering *l;
  Stage *stage;
  const Definition *definition;
  const LoopPlan *plan;
  const Box *box;
  Inlined code;

  // Outermost first. Vectorized loops sink to the end, and the loops from `block_start` on become
  // one statement.
  int order[MAX_LOOPS];
  int depth, block_start;
  LoopSet block, vectors, unrolled;
  LoopSet in_registers; // range loops that have become part of `code`
  const Scan *scans;    // for each component, if the loop `scanned` is a vector along a scan
  int scanned;
  LoopSet leaves[MAX_LOOPS];
  Tail tails[MAX_LOOPS];

  LoopSet bound;
  Expr *values[MAX_LOOPS]; // i64, counted from 0; of loops that are open, or set for a whole row
} Nest;

// splits.c
void find_leaves(Nest *n);
void plan_tails(Nest *n);
Expr *loop_extent(const Nest *n, int index);
Expr *loop_value(const Nest *n, int index);
Expr *loop_begin(const Nest *n, int index);
// The coordinates that the loop covers while the open loops stay as they are.
Interval loop_interval(const Nest *n, int index);
// Whether all the points left to visit lie inside the tested splits that `leaves` are part of.
Expr *all_inside_tails(const Nest *n, LoopSet leaves, LoopSet wait_for);
// The variable of the definition that the loop runs over, or NULL.
Expr *loop_variable(const Nest *n, int index);
void bind_loop(Nest *n, int loop, Expr *value);

// nest.c
Stmt *open_loop(Nest *n, int index, Expr *count, Stmts *out);
void close_loop(Nest *n, int index);
int fixed_extent(const Nest *n, int loop);
const char *loop_label(const Nest *n, int index);
int deepest_guest_level(const Nest *n);
void check_copies(const Nest *n, int index, double copies);

// A wide vector's code is that of several narrow ones.
static inline double copies_of_code(double copies, double lanes) {
  return copies * MAX(1, lanes / 16);
}

// registers.c
void keep_in_registers(Nest *n);

// scans.c
// For an ordered loop that was made a vector. False, after a warning, if the update is no scan.
bool find_scan(Nest *n, int loop);
// Of one component, with `to_buffers` putting in the scanned loop's lanes.
Expr *scan_in_lanes(const Nest *n, Rewriter *to_buffers, int component);

// block.c
typedef struct {
  Nest *n;
  Stmt *stmt;
  Exprs copies; // the variables of unrolled loops
  Rewriter to_buffers;
} Block;

void begin_block(Block *b, Nest *n);
// Makes lanes or copies of these loops.
void widen_loops(Block *b, LoopSet loops);
void bind_coordinates(Block *b, int except, Stmts *out);
// Makes the stores of a whole block, and closes its loops again.
void finish_block(Block *b);
void check_block_size(const Nest *n);
// Whether every loop of the block but `except` has all its iterations.
Expr *is_whole(const Nest *n, int except);
void lower_compact(Nest *n, int level, Stmts *out);
void lower_block(Nest *n, Stmts *out);

// trace.c
void trace_block(Block *b);

// rows.c: the block with the loop around it. False if they do not have the form of a row.
bool lower_row(Nest *n, Stmts *out);

static inline int alignment_of(const Nest *n, const Expr *variable, int width) {
  return alignment_needed(n->l->c, n->stage, &n->code, variable, width);
}

static inline bool has_loop(LoopSet set, int loop) {
  return set >> loop & 1;
}

#endif
