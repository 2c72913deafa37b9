#ifndef REWRITE_OUTPUTS_H
#define REWRITE_OUTPUTS_H

#include "graph/graph.h"

// A stage whose updates move about is given storage of its own, and copied into its output. This
// drops the copy wherever they are sure to stay inside that output.
void update_outputs_in_place(Compiler *c, Program *program);

#endif
