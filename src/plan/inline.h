// The code that a plan leaves each definition with.
#ifndef PLAN_INLINE_H
#define PLAN_INLINE_H

#include "analysis/regions.h"
#include "plan/plan.h"

// A definition with the stages that it inlines put in, and its filter made part of its values.
typedef struct {
  Expr **site, **values;
  // A point that the filter leaves out may not even read its index. It rewrites what lies here.
  Expr *spares[MAX_STAGE_DIMENSIONS];
  Expr *filter; // only an update that stops has further need of it
} Inlined;

// Gives a map from each definition to its code. Short reductions are unrolled.
Map *inline_stages(const Plan *plan);
// The code of a definition that covers this box.
Inlined code_within(Compiler *c, const Stage *stage, const Inlined *code, const Box *box);

// What the variable must be a multiple of at the start of a block of this width, for its divisions
// to be the same in every block.
int alignment_needed(Compiler *c, const Stage *stage, const Inlined *code, const Expr *variable,
                     int width);

static inline Inlined *code_of(const Map *codes, const Definition *definition) {
  return map_get(codes, definition);
}

#endif
