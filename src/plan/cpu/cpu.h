// The automatic plan for wasm.
#ifndef PLAN_CPU_CPU_H
#define PLAN_CPU_CPU_H

#include "plan/cpu/model.h"
#include "plan/plan.h"

// What is decided for each stage. AmbroTweak.kind is one of these.
typedef enum {
  DECISION_BLOCK,
  DECISION_PLACE,
  DECISION_TILE,
  DECISION_STRIP,
  DECISION_AXIS,
  DECISION_HELPERS,
  DECISION_TECHNIQUES,
  DECISION_COUNT,
} DecisionKind;

extern const char *const decision_names[DECISION_COUNT];

typedef struct {
  const Stage *stage;
  DecisionKind kind;
  int candidates;
  double cycles; // of the stage that it bears on, in a typical run
} Decision;

// What `explain` gives a reason for.
typedef enum { REASON_WINDOW, REASON_PLACE, REASON_BLOCK, REASON_TASKS, REASON_COUNT } ReasonKind;

typedef struct {
  Plan *plan;
  Map *codes; // see inline_stages
  ARRAY(Decision) decisions;
  Work work;   // of a typical run
  Map reasons; // by stage and ReasonKind: words that follow the stage's name
} CpuPlan;

CpuPlan plan_for_cpu(Compiler *c, Program *program, const AmbroRequest *request);

#endif
