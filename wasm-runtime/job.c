#include "job.h"

#include "linkage.h"

#include <stddef.h>

// These call the thread's own instance of the kernel. In a job with no helpers they may pause: the
// first then gives PAUSED and the second true, and the same call must be made again.
uint32_t IMPORT(kernel_advance)(Job *job, uint32_t kernel, Frame *frame, char *local);
bool IMPORT(kernel_tasks)(Job *job, uint32_t kernel, Frame *frame, char *local, uint32_t first,
                          uint32_t end);

static const double NEVER = __builtin_inf();
static const double SHORT_RANGE_MS = 0.5;
static const double LONGEST_WAIT_MS = 10;

enum {
  SHARES_PER_THREAD = 4,        // a range is this part of a thread's fair share of what is left
  MOST_RANGES_PER_THREAD = 256, // which bounds how small the last ranges get
};

Job pool_jobs[MOST_JOBS];
_Atomic uint64_t open_slots;

// Whether the calling thread is in its event loop, and wants a message when a job ends.
static atomic_bool caller_listens;

static uint32_t least(uint32_t a, uint32_t b) {
  return a < b ? a : b;
}

static uint32_t divide_up(uint32_t a, uint32_t b) {
  return a / b + (a % b != 0);
}

static bool is_running(const Job *job) {
  return atomic_load(&job->frame->status) == STATUS_RUNNING;
}

static char *local_of(const Job *job, const Hand *hand) {
  return job->locals + hand->seat * job->local_bytes;
}

// Only a caller with no deadline has nobody watching its progress.
static bool is_paced(const Hand *hand) {
  return hand->seat != CALLER || hand->deadline != NEVER;
}

static void start_ranges_small(Hand *hand) {
  hand->range_limit = is_paced(hand) ? 1 : UINT32_MAX;
}

Hand hand_for(uint32_t seat, double deadline) {
  Hand hand = {.seat = seat, .deadline = deadline};
  start_ranges_small(&hand);
  return hand;
}

// Books the time since `start`, and gives the time now.
static double clock_out(Job *job, Hand *hand, double start) {
  double end = now();
  atomic_fetch_add(&job->busy_ns, (uint64_t)((end - start) * 1e6));
  if (end - start < SHORT_RANGE_MS && hand->range_limit <= UINT32_MAX / 2) hand->range_limit *= 2;
  return end;
}

static void make_offer(Job *job, uint32_t count, bool offers_turn) {
  uint32_t last_seat = atomic_load(&job->helpers);
  job->offers_turn = offers_turn;
  atomic_store(&job->offer, ((atomic_load(&job->offer) >> 32) + 1) << 32 | count);
  for (uint32_t seat = CALLER; seat <= last_seat; seat++) seat_ring(&seats[seat]);
}

static void finish(Job *job, Hand *hand) {
  atomic_store(&job->is_finished, true);
  hand->owes_message = hand->seat != CALLER && atomic_exchange(&caller_listens, false);
  seat_ring(&seats[CALLER]);
}

// Runs a range of a batch that is not shared out.
static void run_in_order(Job *job, Hand *hand) {
  uint32_t count = atomic_load(&job->task_count);
  uint32_t first = atomic_load(&job->tasks_finished);
  uint32_t size = job->paused_range ? job->paused_range : least(count - first, hand->range_limit);
  bool has_paused =
      kernel_tasks(job, job->kernel, job->frame, local_of(job, hand), first, first + size);
  job->paused_range = has_paused ? size : 0;
  if (!has_paused) atomic_store(&job->tasks_finished, first + size);
}

// A worker keeps its turn past the deadline while no other job could want it.
static bool must_leave(const Hand *hand, double time) {
  if (time < hand->deadline) return false;
  return hand->seat == CALLER || __builtin_popcountll(atomic_load(&open_slots)) > 1;
}

// Carries the kernel on alone, up to a batch worth sharing, the deadline or the end.
static void take_turn(Job *job, Hand *hand) {
  double time = now();
  while (is_running(job)) {
    uint32_t to_share = 0;
    if (atomic_load(&job->tasks_finished) < atomic_load(&job->task_count)) {
      run_in_order(job, hand);
    } else {
      atomic_store(&job->tasks_finished, 0);
      uint32_t count = kernel_advance(job, job->kernel, job->frame, local_of(job, hand));
      atomic_store(&job->task_count, count == (uint32_t)PAUSED ? 0 : count);
      if (count == 0) break;
      start_ranges_small(hand);
      if (count > 1 && job->frame->is_parallel && atomic_load(&job->threads) > 1) to_share = count;
    }
    if (to_share == 0 && !is_paced(hand)) continue;
    time = clock_out(job, hand, time);
    if (to_share > 0 || must_leave(hand, time)) {
      make_offer(job, to_share > 0 ? to_share : 1, to_share == 0);
      return;
    }
  }
  clock_out(job, hand, time);
  finish(job, hand);
}

static void finish_range(Job *job, Hand *hand, uint32_t size) {
  uint32_t count = atomic_load(&job->task_count);
  if (atomic_fetch_add(&job->tasks_finished, size) + size == count) take_turn(job, hand);
}

// Ranges shrink as the batch runs out, so that the threads finish together.
static uint32_t range_size(const Job *job, const Hand *hand, uint32_t left) {
  uint32_t threads = atomic_load(&job->threads);
  uint32_t share = divide_up(left, threads * SHARES_PER_THREAD);
  uint32_t smallest = atomic_load(&job->task_count) / (threads * MOST_RANGES_PER_THREAD);
  return least(least(share > smallest ? share : smallest, hand->range_limit), left);
}

bool job_take_part(Job *job, uint64_t offer, Hand *hand) {
  uint32_t left = (uint32_t)offer;
  if (left == 0) return false;
  if (hand->offer_number != offer >> 32) start_ranges_small(hand);
  hand->offer_number = (uint32_t)(offer >> 32);
  uint32_t size = range_size(job, hand, left);
  if (!atomic_compare_exchange_strong(&job->offer, &offer, offer - size)) return true;
  heap_catch_up();
  if (job->offers_turn) {
    take_turn(job, hand);
    return true;
  }
  if (is_running(job)) {
    uint32_t first = atomic_load(&job->task_count) - left;
    double start = now();
    kernel_tasks(job, job->kernel, job->frame, local_of(job, hand), first, first + size);
    clock_out(job, hand, start);
  }
  finish_range(job, hand, size);
  return true;
}

static void stop(Job *job, uint32_t status) {
  uint32_t running = STATUS_RUNNING;
  atomic_compare_exchange_strong(&job->frame->status, &running, status);
}

// A thread can die between any two steps, so nobody can tell what it had claimed. An abandoned job
// is over when no worker is in it, and none could have come in while the seats were looked at.
static bool is_deserted(Job *job) {
  uint64_t offer = atomic_load(&job->offer);
  uint64_t withdrawn = offer >> 32 << 32;
  if (!atomic_compare_exchange_strong(&job->offer, &offer, withdrawn)) return false;
  for (uint32_t seat = CALLER + 1; seat <= atomic_load(&job->helpers); seat++) {
    if (atomic_load(&seats[seat].job) == job) return false;
  }
  return atomic_load(&job->offer) == withdrawn;
}

// Only for the calling thread.
bool EXPORT(job_is_finished)(Job *job) {
  if (atomic_load(&job->is_abandoned) && is_deserted(job)) atomic_store(&job->is_finished, true);
  return atomic_load(&job->is_finished);
}

static uint64_t aligned(uint32_t bytes) {
  return ((uint64_t)bytes + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT * HEAP_ALIGNMENT;
}

// Slots are taken in rotation, so that workers come to jobs in about the order of their starts.
static Job *open_slot(void) {
  static uint32_t slot;
  do slot = (slot + 1) % MOST_JOBS;
  while (atomic_load(&open_slots) >> slot & 1);
  atomic_fetch_or(&open_slots, (uint64_t)1 << slot);
  return &pool_jobs[slot];
}

// A job with helpers needs a free slot. The caller counts as one of its threads unless it is
// offloaded. Gives NULL if there is no memory.
Job *EXPORT(job_start)(uint32_t kernel, void *arguments, uint32_t frame_bytes, uint32_t local_bytes,
                       uint32_t helpers, bool is_offloaded) {
  uint64_t frame_size = aligned(frame_bytes < sizeof(Frame) ? sizeof(Frame) : frame_bytes);
  uint64_t state_size = frame_size + (helpers + 1) * aligned(local_bytes);
  if (state_size + sizeof(Job) > UINT32_MAX) return NULL;
  char *state = heap_allocate_zeroed((uint32_t)(state_size + sizeof(Job)));
  if (!state) return NULL;

  Job *job = helpers > 0 ? open_slot() : (Job *)(state + state_size);
  job->kernel = kernel;
  job->paused_range = 0;
  job->frame = (Frame *)state;
  job->frame->arguments = arguments;
  job->locals = state + frame_size;
  job->local_bytes = (uint32_t)aligned(local_bytes);
  atomic_store(&job->helpers, helpers);
  atomic_store(&job->threads, is_offloaded ? helpers : helpers + 1);
  atomic_store(&job->task_count, 0);
  atomic_store(&job->tasks_finished, 0);
  atomic_store(&job->busy_ns, 0);
  atomic_store(&job->is_finished, false);
  atomic_store(&job->is_abandoned, false);
  make_offer(job, 1, true);
  return job;
}

// The calling thread works on the job until it ends, or for about `ms`.
void EXPORT(job_work)(Job *job, double ms, bool may_sleep) {
  Hand hand = hand_for(CALLER, ms == NEVER ? NEVER : now() + ms);
  do {
    uint32_t heard = atomic_load(&seats[CALLER].bell);
    if (job_is_finished(job)) return;
    if (job_take_part(job, atomic_load(&job->offer), &hand)) continue;
    double patience = now() + LONGEST_WAIT_MS;
    seat_await(&seats[CALLER], heard, hand.deadline < patience ? hand.deadline : patience,
               may_sleep);
    if (atomic_load(&seats[CALLER].bell) == heard) look_for_deaths();
  } while (hand.deadline == NEVER || now() < hand.deadline);
}

// The next job that a worker ends brings a message. The caller must then look at its own once more.
void EXPORT(job_listen)(void) {
  atomic_store(&caller_listens, true);
}

// The job still has to finish: other threads may be inside the kernel.
void EXPORT(job_cancel)(Job *job) {
  Hand hand = hand_for(CALLER, NEVER);
  stop(job, STATUS_CANCELLED);
  // What is claimed now is skipped.
  while (job_take_part(job, atomic_load(&job->offer), &hand)) {
  }
}

// After a thread has trapped or died. As after `job_cancel`, the job still has to finish.
void EXPORT(job_fail)(Job *job) {
  stop(job, STATUS_FAULT);
  atomic_store(&job->is_abandoned, true);
}

// In the kernel's steps, with the present batch as a fraction of one.
double EXPORT(job_progress)(Job *job) {
  double steps = atomic_load(&job->frame->steps_finished);
  uint32_t count = atomic_load(&job->task_count);
  return count > 0 ? steps + (double)atomic_load(&job->tasks_finished) / count : steps;
}

// Summed over the threads.
double EXPORT(job_busy_ms)(Job *job) {
  return (double)atomic_load(&job->busy_ns) / 1e6;
}

// Good until `job_end`.
Frame *EXPORT(job_frame)(Job *job) {
  return job->frame;
}

// Frees a finished job, and gives its status.
uint32_t EXPORT(job_end)(Job *job) {
  uint32_t status = atomic_load(&job->frame->status);
  if (atomic_load(&job->helpers) > 0)
    atomic_fetch_and(&open_slots, ~((uint64_t)1 << (job - pool_jobs)));
  heap_free_list(&job->scratch);
  heap_free(job->frame);
  return status;
}

// The kernels' `env.reserve`.
void *EXPORT(job_reserve)(Job *job, void *old, uint32_t bytes) {
  heap_free(old);
  return heap_allocate_in(&job->scratch, bytes);
}
