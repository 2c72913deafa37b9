#include "seat.h"

// Waking a thread takes about as long as this, and most gaps between batches are shorter.
static const double SPIN_MS = 0.1;
static const double LONGEST_SLEEP_MS = 1e9;
enum { SPINS_PER_CLOCK_READING = 1024 };

Seat seats[1 + MOST_WORKERS];

void seat_ring(Seat *seat) {
  atomic_fetch_add(&seat->bell, 1);
  if (atomic_load(&seat->is_asleep)) __builtin_wasm_memory_atomic_notify((int *)&seat->bell, 1);
}

void seat_await(Seat *seat, uint32_t heard, double deadline, bool may_sleep) {
  double start = now();
  double time = start;
  while (!may_sleep || time < start + SPIN_MS) {
    for (int i = 0; i < SPINS_PER_CLOCK_READING; i++) {
      if (atomic_load(&seat->bell) != heard) return;
    }
    time = now();
    if (time >= deadline) return;
  }
  double sleep_ms = deadline - time < LONGEST_SLEEP_MS ? deadline - time : LONGEST_SLEEP_MS;
  atomic_store(&seat->is_asleep, true);
  __builtin_wasm_memory_atomic_wait32((int *)&seat->bell, (int)heard, (int64_t)(sleep_ms * 1e6));
  atomic_store(&seat->is_asleep, false);
}
