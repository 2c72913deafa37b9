// A row that gathers runs as several passes over each chunk of it, joined by small buffers.
//
// In one loop, each gather would wait on a long chain and then on extracting its lanes. Apart, the
// addresses are ready in memory, and the processor overlaps many iterations.
#ifndef LOWER_PASSES_H
#define LOWER_PASSES_H

#include "ir/rewrite.h"
#include "lower/lanes.h"
#include "lower/lowering.h"

typedef struct {
  Lowering *l;
  Expr *row;  // the variable for where a block starts
  Expr *slot; // the variable for its place in the chunk
  int chunk;  // the most blocks that one pass does before the next takes them up
  int splits;
  Stmts setup, stmts;
} Passes;

// passes.c
// Adds the statement to `stmts`, after any passes that it is worth taking out of it.
void split_into_passes(Passes *passes, Stmt *stmt);
Stmt *new_pass(Compiler *c, Exprs lanes);
// Makes `pass` store the value, and gives a read of it.
Expr *save_value(Passes *passes, Stmt *pass, Expr *value, bool narrows);
// The same memory, with elements of another type.
Buffer *view_of(Compiler *c, const Buffer *buffer, Type element);
// Those of the stored values that lie in no loop or branch.
Exprs movable_nodes(Compiler *c, const Stmt *stmt);
// The bytes by which a read's lanes differ in a way that is not constant.
Expr *gather_offset(Compiler *c, const Expr *read);

// What lies inside a loop or a branch cannot move to an earlier pass.
static inline bool has_own_control(const Expr *e) {
  return e->op == OP_FOLD || is_when(e);
}

// Each gives a pass that must run before the statement, or NULL.
Stmt *take_out_addresses(Passes *passes, Stmt *stmt); // addresses.c
Stmt *take_out_pixels(Passes *passes, Stmt *stmt);    // pixels.c

Stmt *touch_pixels(Passes *passes, const Stmt *pixels); // pixels.c

#endif
