// Interval arithmetic whose ends are expressions, to be worked out at run time.
//
// Narrower intervals of the variables never give a wider result. That is what keeps the regions
// of any schedule inside those that the guard has checked.
#ifndef ANALYSIS_INTERVALS_H
#define ANALYSIS_INTERVALS_H

#include "graph/graph.h"

// An integer's ends are i64. A float's ends have its own type, and are never NaN.
typedef struct {
  Expr *lo, *hi;
  Expr *may_be_nan; // of a float
  FOURTH_WORD;
} Interval;

typedef struct Intervals {
  Compiler *c;
  Map known;
  Map *stage_values; // shared with those that are made to look inside stages
  int stage_depth;
  int depth;
  struct Intervals *outer; // has the variables that are not set here, or NULL
} Intervals;

void set_interval(Intervals *intervals, Expr *variable, Expr *lo, Expr *hi);
Interval interval_of(Intervals *intervals, Expr *e);
// For an index that the guard has found to be within MAX_COORDINATE, so that its sums cannot wrap.
Interval checked_interval_of(Intervals *intervals, Expr *index);
Interval choose_interval(Compiler *c, Expr *condition, Interval then, Interval otherwise);
// The hull of two intervals of integers, each of which counts only if it is live.
Interval live_hull(Compiler *c, Expr *a_live, Interval a, Expr *b_live, Interval b);

static inline Expr *lies_between(Compiler *c, Interval a, Expr *least, Expr *most) {
  return ir_and(c, ir_le(c, least, a.lo), ir_le(c, a.hi, most));
}

static inline Expr *fits_i32(Compiler *c, Interval a) {
  return lies_between(c, a, ir_i64(c, INT32_MIN), ir_i64(c, INT32_MAX));
}

// float_intervals.c
Interval constant_interval(Compiler *c, const Expr *e);
Interval float_point(Compiler *c, Expr *e);
Interval float_interval(Intervals *intervals, Expr *e);
Interval hull(Compiler *c, Interval a, Interval b);
// The least and the greatest result of the operation on the ends.
Interval corners(Compiler *c, Op op, Interval a, Interval b);

#endif
