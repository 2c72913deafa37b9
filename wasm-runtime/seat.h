// A thread's place in the pool: how it sleeps, is woken, and what work it holds.
#ifndef AMBRO_RUNTIME_SEAT_H
#define AMBRO_RUNTIME_SEAT_H

#include "../src/abi.h"
#include "linkage.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { CALLER = 0 };

typedef struct {
  _Alignas(64) atomic_uint bell; // goes up whenever there may be something new to do
  atomic_bool is_asleep;
  atomic_uint messages_posted;
  struct Job *_Atomic job; // from before it claims a part of this until that is done
  uint32_t slot;           // of the job that it last worked on
} Seat;

// The calling thread's seat, and then the workers'.
extern Seat seats[1 + MOST_WORKERS];

void seat_ring(Seat *seat);

// Returns when the bell has moved on from `heard`, or at `deadline`.
void seat_await(Seat *seat, uint32_t heard, double deadline, bool may_sleep);

// For a thread that has waited long. Its event loop, where it would hear of a death, stands still.
void IMPORT(look_for_deaths)(void);

#endif
