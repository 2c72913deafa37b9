// One run of a kernel. No thread leads it: whoever finishes a batch takes the turn, and carries the
// kernel on to the next one. So nobody ever waits for a thread that has not claimed work.
#ifndef AMBRO_RUNTIME_JOB_H
#define AMBRO_RUNTIME_JOB_H

#include "frame.h"
#include "heap.h"
#include "seat.h"

typedef struct Job {
  // The low half counts what is left to claim. The high half numbers the offer, so that a claim
  // which succeeds proves that all its thread has read since loading this is still true.
  _Alignas(HEAP_ALIGNMENT) _Atomic uint64_t offer;
  atomic_uint helpers; // the workers that may take part are seats 1 to this
  atomic_uint threads;
  atomic_uint task_count;
  atomic_uint tasks_finished;
  atomic_uint is_finished;
  atomic_uint is_abandoned; // by a thread whose claim may never be finished
  _Atomic uint64_t busy_ns;

  // Only a thread that holds a claim may touch the rest.
  bool offers_turn;
  uint32_t kernel;
  uint32_t paused_range; // how many tasks the kernel has paused in, or 0
  Frame *frame;
  char *locals;
  uint32_t local_bytes;
  BlockList scratch;
} Job;

// The jobs that workers serve. A slot is never freed, so a late worker can always look at it.
extern Job pool_jobs[MOST_JOBS];
// A bit for each slot that is in use.
extern _Atomic uint64_t open_slots;

// A thread at work. In each batch it feels its way to ranges that take about a millisecond.
typedef struct {
  uint32_t seat;
  double deadline; // when it has other things to see to
  uint32_t range_limit;
  uint32_t offer_number;
  bool owes_message; // it has ended a job while the caller listens
} Hand;

Hand hand_for(uint32_t seat, double deadline);

// Tries to claim a part of `offer`, which was loaded from the job, and does it.
// Gives false if there was nothing left to claim.
bool job_take_part(Job *job, uint64_t offer, Hand *hand);

void job_fail(Job *job);

#endif
