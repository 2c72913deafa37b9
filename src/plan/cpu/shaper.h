// What the files that shape a definition's loops share.
#ifndef PLAN_CPU_SHAPER_H
#define PLAN_CPU_SHAPER_H

#include "plan/cpu/planner.h"

enum { STRIP_ROWS = 16 };

// The loops of one definition, in the making.
typedef struct {
  Planner *p;
  Stage *stage;
  Choice *choice;
  const Definition *definition;
  BlockShape block;
  Target target;
  const char *loops[MAX_STAGE_DIMENSIONS]; // the present name of each dimension's innermost part
  const char *vector, *copy;               // likewise, for the block
  ARRAY(Argument) order;                   // innermost first
} Shaper;

// tasks.c
typedef struct {
  bool wanders;     // it crosses the rows of what it reads as x moves
  bool transposes;  // and does so by a fixed step
  unsigned sharing; // the dimensions that read the same rows at each of their values
} Traffic;

Traffic traffic_of(const Shaper *s);
bool is_worth_threads(const Choice *choice);
int tile_width(const Shaper *s, Traffic traffic);
int strip_rows(const Shaper *s, Traffic traffic, int step);
// `width` is 0 for whole rows.
void explain_strips(const Shaper *s, int rows, int width);
int chunk_width(const Shaper *s);

// homes.c
void put_in_place(Shaper *s);

static inline const char *loop_over(const Shaper *s, int d) {
  return d == NO_AXIS ? NULL : s->loops[d];
}

static inline bool is_placed(const Shaper *s, const char *loop) {
  for (int i = 0; i < s->order.count; i++) {
    if (same_text(s->order.items[i].name, loop)) return true;
  }
  return false;
}

static inline void place_next(Shaper *s, const char *loop) {
  if (loop && !is_placed(s, loop)) PUSH(s->p->c, s->order, NAMED(loop));
}

static inline void apply_order(Shaper *s, ActionKind kind) {
  if (s->order.count > 1)
    apply_action(&s->target, (Action){kind, s->order.items, s->order.count, NO_SPAN});
  s->order.count = 0;
}

#endif
