#include "support/work.h"

#include <math.h>

#include "support/diagnostics.h"

void spend(Compiler *c, int units) {
  STATE(c)->work += units;
  if (STATE(c)->work > MAX_WORK)
    fail(c, "limit", NO_SPAN, "compiling this program takes too much work\ninline or unroll less");
}

void spend_on_digits(Compiler *c, double number) {
  enum { NEAR_ONE = 100, PER_OCTAVE = 4 };
  int exponent = 0;
  if (isfinite(number)) (void)frexp(number, &exponent);
  spend(c, NEAR_ONE + PER_OCTAVE * MAX(exponent, -exponent));
}

bool same_name(Compiler *c, const char *a, const char *b) {
  int at = 0;
  while (a[at] && a[at] == b[at]) at++;
  spend(c, 1 + at / BYTES_PER_UNIT);
  return a[at] == b[at];
}
