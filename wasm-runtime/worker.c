// A worker's life. It sleeps in here, not in its event loop, which would be slower to wake it.
#include "job.h"
#include "linkage.h"

// How long a worker stays with one job while others have work on offer.
static const double TURN_MS = 2;

// Looks round the pool from the slot `first`. Gives NULL if no job has anything for this seat.
static Job *find_offer(uint32_t seat, uint32_t first, uint64_t *offer) {
  uint64_t open = __builtin_rotateright64(atomic_load(&open_slots), first);
  for (; open != 0; open &= open - 1) {
    Job *job = &pool_jobs[(first + __builtin_ctzll(open)) % MOST_JOBS];
    *offer = atomic_load(&job->offer);
    if ((uint32_t)*offer > 0 && seat <= atomic_load(&job->helpers)) return job;
  }
  return NULL;
}

static void take_part(Job *job, uint64_t offer, Hand *hand) {
  atomic_store(&seats[hand->seat].job, job);
  job_take_part(job, offer, hand);
  atomic_store(&seats[hand->seat].job, NULL);
}

// Gives true when the worker has ended a job while the caller listens, and false when it must go
// back to its event loop for a message. A kernel is posted before its job starts, so a worker that
// has read all its messages can run whatever is on offer.
bool EXPORT(worker_serve)(uint32_t seat, uint32_t messages_read) {
  Seat *own = &seats[seat];
  Hand hand = hand_for(seat, 0);
  while (!hand.owes_message) {
    uint32_t heard = atomic_load(&own->bell);
    double time = now();
    bool moves_on = time >= hand.deadline;
    uint64_t offer = 0;
    Job *job = find_offer(seat, moves_on ? own->slot + 1 : own->slot, &offer);
    if (atomic_load(&own->messages_posted) != messages_read) return false;
    if (!job) {
      seat_await(own, heard, __builtin_inf(), true);
      continue;
    }
    if (job != &pool_jobs[own->slot]) {
      own->slot = job - pool_jobs;
      hand = hand_for(seat, time + TURN_MS);
    } else if (moves_on) {
      hand.deadline = time + TURN_MS;
    }
    take_part(job, offer, &hand);
  }
  return true;
}

// For the worker, after its kernel has trapped.
void EXPORT(worker_recover)(uint32_t seat) {
  Job *job = atomic_load(&seats[seat].job);
  if (job) job_fail(job);
  atomic_store(&seats[seat].job, NULL);
}

// For the calling thread, once the worker is dead. Gives whether it died at work.
bool EXPORT(worker_bury)(uint32_t seat) {
  return atomic_exchange(&seats[seat].job, NULL) != NULL;
}

// For the calling thread, just before it posts a message.
void EXPORT(worker_announce)(uint32_t seat, uint32_t messages_posted) {
  atomic_store(&seats[seat].messages_posted, messages_posted);
  seat_ring(&seats[seat]);
}
