// A worker's life. It sleeps in here, not in its event loop, which would be slower to wake it.
#include "job.h"
#include "linkage.h"

static bool take_part(Hand *hand, uint64_t offer) {
  if ((uint32_t)offer == 0 || hand->seat > atomic_load(&pool_job.helpers)) return false;
  atomic_store(&seats[hand->seat].is_working, true);
  job_take_part(&pool_job, offer, hand);
  atomic_store(&seats[hand->seat].is_working, false);
  return true;
}

// Gives true when the worker has ended a job that the caller awaits, and false when it must go back
// to its event loop for a message. A kernel is posted before its job starts, so a worker that has
// read all its messages can run whatever is on offer.
bool EXPORT(worker_serve)(uint32_t seat, uint32_t messages_read) {
  Hand hand = hand_for(seat, __builtin_inf());
  while (!hand.owes_message) {
    uint32_t heard = atomic_load(&seats[seat].bell);
    uint64_t offer = atomic_load(&pool_job.offer);
    if (atomic_load(&seats[seat].messages_posted) != messages_read) return false;
    if (!take_part(&hand, offer)) seat_await(&seats[seat], heard, hand.deadline, true);
  }
  return true;
}

// For the worker, after its kernel has trapped.
void EXPORT(worker_recover)(uint32_t seat) {
  job_fail(&pool_job);
  atomic_store(&seats[seat].is_working, false);
}

// For the calling thread, once the worker is dead. Gives whether it died at work.
bool EXPORT(worker_bury)(uint32_t seat) {
  return atomic_exchange(&seats[seat].is_working, false);
}

// For the calling thread, just before it posts a message.
void EXPORT(worker_announce)(uint32_t seat, uint32_t messages_posted) {
  atomic_store(&seats[seat].messages_posted, messages_posted);
  seat_ring(&seats[seat]);
}
