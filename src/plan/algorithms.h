// The actions that change how a result is reached, and not only in what order.
#ifndef PLAN_ALGORITHMS_H
#define PLAN_ALGORITHMS_H

#include "plan/plan.h"
#include "rewrite/windows.h"

void apply_to_window(Target *t, const Action *action);
// The one that such an action takes, or NULL.
const Window *window_named(Windows windows, const char *range, ActionKind kind);

void share_resampled_rows(Target *t, const Action *action);

void vectorize_scan(Target *t, const Action *action);
bool is_only_ordered_range(const LoopPlan *loops, const Loop *loop);

typedef enum { PASS_NEVER, PASS_LAST, PASS_ANYWHERE } PassPlace;

void share_pass(Target *t, const Action *action);
// Where the update may come, in a pass over strips of that dimension.
PassPlace place_in_pass(Compiler *c, const Stage *stage, const Definition *update, int d);
// Call it after the last action, since others may change the updates.
void check_shared_pass(const Plan *plan, const Stage *stage);

#endif
