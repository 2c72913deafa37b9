// A worker's life. It sleeps in here, not in its event loop, which would be slower to wake it.
#include "job.h"
#include "linkage.h"

// Gives true when the worker has ended a job that the caller awaits, and false when it must go back
// to its event loop for a message. A kernel is posted before its job starts, so a worker that has
// read all its messages can run whatever is on offer.
bool EXPORT(worker_serve)(uint32_t seat, uint32_t messages_read) {
  Hand hand = hand_for(seat, __builtin_inf());
  while (!hand.owes_message) {
    uint32_t heard = atomic_load(&seats[seat].bell);
    uint64_t offer = atomic_load(&pool_job.offer);
    if (atomic_load(&seats[seat].messages_posted) != messages_read) return false;
    bool is_wanted = seat <= atomic_load(&pool_job.helpers);
    if (!is_wanted || !job_take_part(&pool_job, offer, &hand)) {
      seat_await(&seats[seat], heard, hand.deadline, true);
    }
  }
  return true;
}

// For the worker, after its kernel has trapped.
void EXPORT(worker_recover)(uint32_t seat) {
  Hand hand = hand_for(seat, __builtin_inf());
  job_abandon(&pool_job, &hand);
}

// For the calling thread, just before it posts a message.
void EXPORT(worker_announce)(uint32_t seat, uint32_t messages_posted) {
  atomic_store(&seats[seat].messages_posted, messages_posted);
  seat_ring(&seats[seat]);
}
