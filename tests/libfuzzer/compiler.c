// Any request gives a module or an error of the user's. Each answer goes to run.mjs, on standard
// output, where an engine validates it.
//
// An input is up to four parts between form feeds: a seed for the options, the program, a schedule,
// and the text of the module "m".
#include <errno.h>
#include <unistd.h>

#include "../unit/tweaks.h"
#include "ambrotype.h"
#include "stdlib_importable.h"
#include "target.h"

enum { SEED, SOURCE, SCHEDULE, MODULE, PARTS };
enum { CHANNEL = 2, MOST_CHANNELS = 4, MOST_CONSTANTS = 4 };

typedef struct {
  const char *bytes;
  uint32_t length;
} Bytes;

static Bytes input;

static void send_bytes(const void *bytes, size_t length) {
  for (size_t sent = 0; sent < length;) {
    ssize_t count = write(STDOUT_FILENO, (const char *)bytes + sent, length - sent);
    insist(count >= 0 || errno == EINTR, "the validator has gone");
    sent += (size_t)MAX(count, 0);
  }
}

static void send_answer(const AmbroResult *result) {
  uint32_t lengths[] = {input.length, result->report_length, result->module_length};
  send_bytes(lengths, sizeof lengths);
  send_bytes(input.bytes, input.length);
  send_bytes(result->report, result->report_length);
  send_bytes(result->module, result->module_length);
}

// Gives the report, or NULL after an error.
static const char *call(Compiler *c, AmbroResult *(*entry)(const AmbroRequest *),
                        const AmbroRequest *request) {
  AmbroResult *result = entry(request);
  insist(result, "there is no result");
  send_answer(result);
  const char *report = NULL;
  if (result->module_length) report = copy_text(c, result->report, (int)result->report_length);
  ambro_free_result(result);
  return report;
}

// Each part has a block of its own with no zero after it, so that reading past its end is caught.
static void split_input(Compiler *c, Bytes parts[PARTS]) {
  uint32_t start = 0;
  for (int k = 0; k < PARTS; k++) {
    uint32_t length = 0;
    while (start + length < input.length && input.bytes[start + length] != '\f') length++;
    parts[k] = (Bytes){memcpy(allocate(c, length), input.bytes + start, length), length};
    start = MIN(start + length + 1, input.length);
  }
}

static void choose_constants(Compiler *c, Random *random, AmbroRequest *request) {
  static const char *const values[] = {
      "0",    "1",     "2",   "3",      "5",          "17",       "-1",
      "0.5",  "1e300", "NaN", "1e-300", "2147483648", "Infinity", "-9223372036854775808",
      "true", "false"};
  static const char key[] = "const ";
  AmbroConstant *constants = NEW_ARRAY(c, AmbroConstant, MOST_CONSTANTS);
  const char *source = copy_text(c, request->source, (int)request->source_length);
  for (const char *at = strstr(source, key); at; at = strstr(at, key)) {
    at += strlen(key);
    if (request->constant_count == MOST_CONSTANTS || !one_in(random, 6)) continue;
    const char *name = copy_text(c, at, (int)strcspn(at, " ="));
    constants[request->constant_count++] = (AmbroConstant){name, PICK(random, values)};
  }
  request->constants = constants;
}

static void choose_options(Compiler *c, Random *random, AmbroRequest *request) {
  static const uint32_t tracing[] = {0, 0, 0, 0, 0, 0, AMBRO_TRACE, AMBRO_TRACE | AMBRO_NO_POINTS};
  request->flags = PICK(random, tracing);
  if (one_in(random, 2)) request->flags |= AMBRO_SHARED_MEMORY;
  if (one_in(random, 4)) request->flags |= AMBRO_REGION;
  if (one_in(random, 5)) request->flags |= AMBRO_EXPLAIN;
  if (one_in(random, 3)) add_random_tweaks(c, random, request);
}

// `fixed` is the report's list of a buffer's constant extents, such as "null,null,3]".
static int read_extents(const char *fixed, int64_t extents[AMBRO_MAX_DIMENSIONS]) {
  int dimensions = 0;
  for (const char *at = fixed - 1; *at != ']' && *fixed != ']'; at += 1 + strcspn(at + 1, ",]"))
    extents[dimensions++] = at[1] == 'n' ? AMBRO_VARIES : strtoll(at + 1, NULL, 10);
  return dimensions;
}

// One that js/buffers/layout.ts could find: a small first stride, and then any that are dense.
static AmbroLayout choose_layout(Random *random, const char *fixed, int channels) {
  AmbroLayout layout;
  for (int d = 0; d < AMBRO_MAX_DIMENSIONS; d++) layout.extent[d] = layout.stride[d] = AMBRO_VARIES;
  int64_t extents[AMBRO_MAX_DIMENSIONS] = {0};
  int dimensions = read_extents(fixed, extents);
  if (dimensions > CHANNEL && extents[CHANNEL] == AMBRO_VARIES) extents[CHANNEL] = channels;
  bool has_channels = extents[CHANNEL] > 0 && extents[CHANNEL] <= MOST_CHANNELS;
  if (has_channels) layout.extent[CHANNEL] = (int32_t)extents[CHANNEL];

  int first = has_channels && !one_in(random, 3) ? CHANNEL : 0;
  if (one_in(random, 12)) first = below(random, dimensions);
  int64_t step = one_in(random, 8) ? below(random, MOST_CHANNELS + 1) : 1;
  for (int i = 0; i < dimensions && step >= 0 && step <= MAX_COORDINATE; i++) {
    if (one_in(random, 12)) break;
    int d = i == 0 ? first : i - (i <= first);
    layout.stride[d] = (int32_t)(one_in(random, 12) ? -step : step);
    step = step ? step * extents[d] : 1;
    if (d == CHANNEL && step == 3 && one_in(random, 6)) step = MOST_CHANNELS;
  }
  return layout;
}

static const AmbroLayout *choose_layouts(Compiler *c, Random *random, const char *report) {
  static const char key[] = "\"fixed\":[";
  static const int channel_counts[] = {1, 2, 3, 3, 4, 4, AMBRO_VARIES};
  int channels = PICK(random, channel_counts);
  bool are_alike = one_in(random, 2);
  ARRAY(AmbroLayout) layouts = {0};
  for (const char *at = strstr(report, key); at; at = strstr(at + 1, key)) {
    Random repeated = *random;
    PUSH(c, layouts, choose_layout(are_alike ? &repeated : random, at + strlen(key), channels));
  }
  return layouts.items;
}

static void compile_input(Compiler *c, int unused_seed) {
  (void)unused_seed;
  Bytes parts[PARTS];
  split_input(c, parts);
  Random random = {0};
  for (uint32_t i = 0; i < parts[SEED].length; i++)
    random.state = next_word(&random) + (uint8_t)parts[SEED].bytes[i];

  AmbroModule module = {"m", parts[MODULE].bytes, parts[MODULE].length};
  AmbroRequest request = {.source = parts[SOURCE].bytes,
                          .source_length = parts[SOURCE].length,
                          .schedule = parts[SCHEDULE].length ? parts[SCHEDULE].bytes : NULL,
                          .schedule_length = parts[SCHEDULE].length,
                          .modules = &module,
                          .module_count = 1,
                          .standard_modules = stdlib_modules,
                          .standard_module_count = COUNT(stdlib_modules)};
  choose_options(c, &random, &request);
  choose_constants(c, &random, &request);
  const char *report = call(c, ambro_check, &request);
  if (!report) return;
  request.layouts = choose_layouts(c, &random, report);
  call(c, ambro_generate, &request);
  if (one_in(&random, 2)) call(c, ambro_generate_wgsl, &request);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input = (Bytes){(const char *)data, (uint32_t)size};
  run_rounds(compile_input, 1);
  insist(failure_count == 0, "the target itself failed");
  stop_after_cpu_seconds();
  return 0;
}
