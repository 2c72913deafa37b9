// Stages, their schedule and their layouts -> statements.
#ifndef LOWER_LOWER_H
#define LOWER_LOWER_H

#include "lower/stmt.h"

typedef ARRAY(const Diagnostic *) Refusals;

// The module that decides whether a run may go ahead. Call it before any schedule is applied.
Module *lower_guard(Compiler *c, const Program *program, Refusals *refusals);

typedef struct {
  bool is_reference; // leave out every optimization that the schedule does not ask for
  bool traces;
  Text *loops; // if not NULL, receives the loop nest
  bool omits_points;
} LowerOptions;

Module *lower_kernel(Compiler *c, Program *program, LowerOptions options);

#endif
