#include "journal.h"

#include "linkage.h"
#include "seat.h"

enum {
  MOST_CHANGES = 96, // an allocation that grows the heap makes under 64
  SPINS_PER_LOOK = 1 << 16,
};

typedef uint32_t __attribute__((may_alias)) Word;

typedef struct {
  Word *word;
  Word old;
} Change;

// An address in the holder's stack, or 0.
static atomic_uintptr_t holder;
static Change changes[MOST_CHANGES];
static uint32_t change_count;

// A thread can be stopped between any two steps, so the compiler must keep them in order.
static void set_change_count(uint32_t count) {
  atomic_signal_fence(memory_order_seq_cst);
  change_count = count;
  atomic_signal_fence(memory_order_seq_cst);
}

// A browser's main thread may not sleep, and nobody alive holds the lock for long.
void journal_open(void) {
  for (uint32_t spins = 1;; spins++) {
    uintptr_t nobody = 0;
    if (atomic_compare_exchange_strong(&holder, &nobody, (uintptr_t)&nobody)) return;
    if (spins % SPINS_PER_LOOK == 0) look_for_deaths();
  }
}

void journal_note(void *field) {
  changes[change_count] = (Change){field, *(Word *)field};
  set_change_count(change_count + 1);
}

void journal_commit(void) {
  set_change_count(0);
}

void journal_close(void) {
  journal_commit();
  atomic_store(&holder, 0);
}

// For the calling thread, once the worker with this stack is dead.
void EXPORT(journal_recover)(uintptr_t stack, uint32_t stack_bytes) {
  if (atomic_load(&holder) - stack >= stack_bytes) return;
  for (uint32_t i = change_count; i > 0; i--) *changes[i - 1].word = changes[i - 1].old;
  journal_close();
}
