// Which stages the outputs need, and in what order.
#include "graph/graph.h"

typedef struct {
  Compiler *c;
  Program *program;
  Map seen;
  bool gathers_turns; // each stage's iteration is known, so those of one turn can be kept together
} Linker;

static void add_reader(Compiler *c, Stage *stage, Stage *reader) {
  for (int i = 0; i < stage->readers.count; i++) {
    if (stage->readers.items[i] == reader) return;
  }
  if (stage != reader) PUSH(c, stage->readers, reader);
}

static bool is_within(const Iteration *inner, const Iteration *outer) {
  while (inner && inner != outer) inner = inner->outer;
  return inner == outer;
}

static void place_after_producers(Linker *linker, Stage *stage);

// Those that the stage needs, and that are the same in every turn.
static void place_invariants(Linker *linker, Map *visited, Stage *stage,
                             const Iteration *iteration) {
  if (!is_within(stage->iteration, iteration)) {
    place_after_producers(linker, stage);
    return;
  }
  if (!set_add(linker->c, visited, stage)) return;
  for (int i = 0; i < stage->definitions.count; i++) {
    const Definition *definition = stage->definitions.items[i];
    for (int k = 0; k < definition->reads.count; k++)
      place_invariants(linker, visited, stage_read_by(definition->reads.items[k].expr), iteration);
  }
}

static void inherit_iteration(Stage *stage, Iteration *iteration) {
  if (iteration && iteration->result == stage) iteration = iteration->outer;
  if (is_within(iteration, stage->iteration)) stage->iteration = iteration;
}

static void place_after_producers(Linker *linker, Stage *stage) {
  Compiler *c = linker->c;
  if (!set_add(c, &linker->seen, stage)) return;
  if (is_next_state(stage) && linker->gathers_turns) {
    place_invariants(linker, &(Map){0}, stage, stage->iteration);
    place_after_producers(linker, stage->iteration->state);
  }
  for (int i = 0; i < stage->definitions.count; i++) {
    Definition *definition = stage->definitions.items[i];
    if (!linker->gathers_turns) find_reads(c, stage, definition);
    for (int k = 0; k < definition->reads.count; k++) {
      Stage *producer = stage_read_by(definition->reads.items[k].expr);
      place_after_producers(linker, producer);
      add_reader(c, producer, stage);
      inherit_iteration(stage, producer->iteration);
    }
  }
  stage->index = linker->program->stages.count;
  PUSH(c, linker->program->stages, stage);
  if (is_next_state(stage)) place_after_producers(linker, stage->iteration->changed);
}

void link_stages(Compiler *c, Program *program) {
  for (int i = 0; i < program->all_stages.count; i++) {
    program->all_stages.items[i]->index = -1;
    program->all_stages.items[i]->readers.count = 0;
  }
  for (int pass = 0; pass < (program->iterations.count ? 2 : 1); pass++) {
    Linker linker = {c, program, .gathers_turns = pass};
    program->stages.count = 0;
    for (int i = 0; i < program->outputs.count; i++)
      place_after_producers(&linker, program->outputs.items[i]->stage);
  }
}
