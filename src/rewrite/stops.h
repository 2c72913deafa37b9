// Updates with a `while`.
#ifndef REWRITE_STOPS_H
#define REWRITE_STOPS_H

#include "graph/graph.h"

// One that stays at its own point becomes a loop inside its value, which a vector can run.
void fold_stopping_updates(Compiler *c, Program *program);

#endif
