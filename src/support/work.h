// One budget for all passes, so that no program can keep the compiler busy for long.
//
// The steps that passes are made of pay for themselves: looking in a map, making an expression or
// an instruction, comparing names. A loop that takes none of them, and whose length a program can
// choose, calls spend itself. The arena's limit bounds whatever allocates.
#ifndef SUPPORT_WORK_H
#define SUPPORT_WORK_H

#include "support/compiler.h"
#include "support/limits.h"

enum { BYTES_PER_UNIT = 8 }; // of text that is scanned

// A unit is about the time of one look in a map.
void spend(Compiler *c, int units);

// For turning a float into digits, or digits into it.
void spend_on_digits(Compiler *c, double number);

// same_text, for searches through names that a program chooses.
bool same_name(Compiler *c, const char *a, const char *b);

#endif
