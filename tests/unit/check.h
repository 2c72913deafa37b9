// What every unit test uses: checks that carry on after a failure, and seeded choices.
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include "support/diagnostics.h"

enum { MOST_FAILURES = 12 };

static int failure_count;

// The message's arguments are evaluated only on failure.
#define CHECK(condition, ...)                                                                      \
  do {                                                                                             \
    if (!(condition)) report_failure(__FILE__, __LINE__, __VA_ARGS__);                             \
  } while (0)

#define CHECK_TEXT(got, wanted) check_text(__FILE__, __LINE__, got, wanted)

PRINTF_LIKE(3)
static inline void report_failure(const char *file, int line, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  printf("%s:%d: ", file, line);
  vprintf(pattern, arguments);
  printf("\n\n");
  va_end(arguments);
  (void)fflush(stdout);
  if (++failure_count == MOST_FAILURES) _Exit(EXIT_FAILURE);
}

static inline void check_text(const char *file, int line, const char *got, const char *wanted) {
  if (!same_text(got, wanted)) report_failure(file, line, "got\n%s\nbut wanted\n%s", got, wanted);
}

static inline int exit_status(void) {
  return failure_count ? EXIT_FAILURE : EXIT_SUCCESS;
}

// SCALE=100 in the environment makes the seeded tests run a hundred times as many rounds.
static inline int scaled(int rounds) {
  const char *scale = getenv("SCALE");
  return scale ? rounds * (int)strtol(scale, NULL, 10) : rounds;
}

typedef void (*Test)(Compiler *c, int seed);

static inline void attempt_test(Compiler *c, Test test, int seed) {
  if (!setjmp(c->on_error)) test(c, seed);
}

// Runs the test once for each seed, each time with a fresh compiler.
static inline void run_rounds(Test test, int rounds) {
  for (int seed = 0; seed < rounds; seed++) {
    Compiler compiler = {.error = NULL};
    attempt_test(&compiler, test, seed);
    CHECK(!compiler.error, "seed %d: %s", seed, compiler.error->message);
    free_arena(&compiler.arena);
  }
}

typedef struct {
  uint64_t state;
} Random;

static inline uint64_t next_word(Random *random) {
  uint64_t word = random->state += 0x9E3779B97F4A7C15U;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
  word = (word ^ word >> 27) * 0x94D049BB133111EBU;
  return word ^ word >> 31;
}

static inline int below(Random *random, int count) {
  return count > 1 ? (int)(next_word(random) % (uint64_t)count) : 0;
}

static inline bool one_in(Random *random, int count) {
  return below(random, count) == 0;
}

#define PICK(random, array) ((array)[below(random, COUNT(array))])

#endif
