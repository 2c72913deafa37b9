#include "schedule/schedule.h"

const Knob automatic_knobs[AMBRO_KNOB_COUNT] = {{"vector width", -1, 1}};

const char *choose_schedule(Compiler *c, Program *program, const int32_t *knobs) {
  Text text = {0};
  for (int i = 0; i < program->stages.count; i++) {
    const Stage *stage = program->stages.items[i];
    if (is_input(stage) || stage->is_boundary) continue;
    append(c, &text, "%s.compute_root()", stage_name(stage));
    if (stage->dimensions > 0)
      append(c, &text, ".vectorize(%s, %d)", stage->variables[0]->variable->name,
             4 << (knobs[0] + 1));
    if (stage->dimensions > 1)
      append(c, &text, ".parallel(%s, 8)", stage->variables[1]->variable->name);
    append(c, &text, "\n");
  }
  return text_of(&text);
}
