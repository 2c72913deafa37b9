// One reader takes a stage through a copy of it.
#ifndef REWRITE_WRAP_H
#define REWRITE_WRAP_H

#include "graph/graph.h"

// Gives the copy.
Stage *wrap_stage(Compiler *c, Program *program, Stage *source, Stage *reader);
// If so, a wrapper for this reader holds the converted values.
bool reads_only_as_f32(Compiler *c, const Stage *reader, const Stage *source);

#endif
