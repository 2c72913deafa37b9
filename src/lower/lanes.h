// How a value differs between the lanes of a statement.
#ifndef LOWER_LANES_H
#define LOWER_LANES_H

#include "ir/affine.h"

// Bit i stands for lane variable i. A value has lanes only for the variables that it depends on.
typedef unsigned LaneSet;

// Gives each variable its bit. Statements can share variables, so each numbers its own afresh.
void number_lanes(Exprs lanes);
LaneSet shape_of(const Expr *e);
// Before the back end, an accumulator has no shape, though it takes that of its fold.
bool may_differ_by_lane(const Expr *e);
bool is_lane_constant(const Expr *e);

// Their sum is the index.
typedef struct {
  Affine uniform; // the same in every lane
  Expr *by_lane;  // a constant in each lane
  Expr *varying;  // the rest, which makes the access a gather
} IndexParts;

IndexParts split_index(Compiler *c, Expr *index);

#endif
