// The partitioner. A block has a few fast forms, each right under some condition, such as that it
// lies clear of the borders. The loop around it is cut into segments, each of which runs one form.
#ifndef LOWER_PARTITION_PARTITION_H
#define LOWER_PARTITION_PARTITION_H

#include "lower/stmt.h"

typedef struct {
  Expr *condition; // known before the block runs
  Stmt *stmt;
} Form;

typedef ARRAY(Form) Forms;

// forms.c: the most special is first. `row` is the variable that moves along a row, or NULL.
Forms forms_of(Compiler *c, const Stmt *block, Expr *row);

// segments.c
typedef struct {
  Expr *first, *last; // the starts of a form's first and last blocks
  Stmts *body;
} Segment;

// Gives a segment for each condition. After them comes one for the points that no form takes, whose
// `first` and `last` count points from the line's first.
Segment *cut_line(Compiler *c, const Line *line, Exprs conditions, Stmts *out);
// For a loop whose body ends in a chain of `if`s: takes them out of it, if they can be solved.
void partition_loop(Compiler *c, Stmt *loop);

#endif
