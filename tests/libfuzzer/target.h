// What both libFuzzer targets share.
#ifndef TESTS_TARGET_H
#define TESTS_TARGET_H

#include <signal.h>
#include <time.h>

#include "../unit/check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// libFuzzer's own limit is by the clock, which says little on a busy machine.
static inline void stop_after_cpu_seconds(void) {
  const char *seconds = getenv("CPU_SECONDS");
  if (seconds && clock() / CLOCKS_PER_SEC >= strtol(seconds, NULL, 10)) (void)raise(SIGUSR1);
}

// libFuzzer keeps the input of a run that aborts.
static inline void insist(bool condition, const char *otherwise) {
  if (condition) return;
  (void)fprintf(stderr, "finding: %s\n", otherwise);
  abort();
}

#endif
