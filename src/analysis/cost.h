// What expressions cost, counted in simple operations on one value.
#ifndef ANALYSIS_COST_H
#define ANALYSIS_COST_H

#include "ir/expr.h"

// Of the node alone. A read counts as a plain load, and a sum of coordinates as part of one.
double operation_cost(const Expr *e);
// The cycles before its result can be used.
double operation_latency(const Expr *e);
// Whether one vector of it would leave the processor mostly waiting, for longer than it looks
// ahead.
bool is_long_chain(Compiler *c, Expr *e);
// The length of a range, or a guess at it that needs no sizes.
double likely_steps(const Expr *range);
// The range that one of the node's free variables makes it repeat over, or NULL. An accumulator
// stands for its fold's range. No range is given for two positions.
const Expr *repeating_range(const Expr *e, int position);
// How often the node is computed for one point: once for each value of the ranges that it has.
double likely_repeats(const Expr *e);

#endif
