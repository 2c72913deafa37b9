// What varies within a block and from one block to the next, and what that leaves known.
#ifndef LOWER_PARTITION_MOTION_H
#define LOWER_PARTITION_MOTION_H

#include "lower/stmt.h"

typedef struct {
  Compiler *c;
  Expr *row; // or NULL
  Map verdicts;
  bool is_in_step; // the block is one step of the folds around it that can stop
} Motion;

// A part of an index that is known only by its range may be this wide.
enum { MAX_SPREAD = 256 };

// motion.c
bool moves(const Motion *m, const Expr *e);
// Whether it has one value, which is known before the block runs.
bool is_fixed(const Motion *m, const Expr *e);
// The least and the greatest value in a block, as whole numbers. They equal the wrapped index once
// they are shown to fit. False if they are not known, or are the same in every block.
bool ends_of(const Motion *m, Expr *index, Interval *ends);
// What, if it holds before a block runs, gives the condition this truth throughout.
Expr *ensuring(Motion *m, Expr *condition, bool truth);
// Likewise, for the path not to be taken.
Expr *avoiding(Motion *m, const Path *path);
bool is_same_in_all_lanes(void *context, Expr *test); // a TestFilter

// choices.c. These, and the next two, change the statement and give the condition for its being
// right.
typedef enum {
  CHOICES_INSIDE,  // each test of coordinates has its likely result
  CHOICES_OUTSIDE, // the same, but the block lies outside every box that is tested for
  CHOICES_ANY,     // each has the same result in all lanes
} ChoicePolicy;

typedef struct {
  Expr *condition;
  bool has_settled, has_box;
} Settlement;

Settlement settle_choices(Motion *m, Stmt *stmt, ChoicePolicy policy);
// speculation.c: leaves no narrowing choice whose lanes may differ.
Expr *speculate(Motion *m, Stmt *stmt);
// clamps.c: drops the clamps that move along the row and, if asked, those that do not.
Expr *drop_clamps(Motion *m, Stmt *stmt, bool of_other_axes);
// Whether one of the latter would have work to do at each step of a reduction.
bool has_costly_clamp(const Motion *m, Exprs nodes);

#endif
