// Whole programs through the public interface, so that the sanitizers see every pass.
#ifndef TESTS_PROGRAMS_H
#define TESTS_PROGRAMS_H

#include <glob.h>

#include "ambrotype.h"
#include "check.h"
#include "stdlib_importable.h"

enum { MOST_BUFFERS = 32, MOST_PROGRAM_BYTES = 1 << 15 };

typedef enum { RGBA, RGB, PLANAR, UNKNOWN, ARRANGEMENTS } Arrangement;

// The conformance cases and the examples. Tests run in the project's root.
static inline glob_t find_programs(void) {
  glob_t paths;
  CHECK(glob("tests/conformance/cases/*/*.ambro", 0, NULL, &paths) == 0, "no conformance cases");
  CHECK(glob("examples/*.ambro", GLOB_APPEND, NULL, &paths) == 0, "no examples");
  return paths;
}

static inline const char *read_text(Compiler *c, const char *path) {
  char *text = allocate(c, MOST_PROGRAM_BYTES);
  FILE *file = fopen(path, "rb");
  if (!file) fail(c, "io", NO_SPAN, "cannot open %s", path);
  size_t length = fread(text, 1, MOST_PROGRAM_BYTES - 1, file);
  CHECK(fclose(file) == 0 && length < MOST_PROGRAM_BYTES - 1, "cannot read all of %s", path);
  return text;
}

// `fixed` is the report's list of constant extents, such as "null,null,3]".
static inline AmbroLayout layout_for(const char *fixed, Arrangement arrangement) {
  AmbroLayout layout;
  for (int d = 0; d < AMBRO_MAX_DIMENSIONS; d++) layout.extent[d] = layout.stride[d] = AMBRO_VARIES;
  int dimensions = *fixed != ']';
  long channels = 0;
  for (const char *at = fixed; *at != ']'; at++) {
    if (*at == ',' && ++dimensions == 3) channels = strtol(at + 1, NULL, 10);
  }
  if (arrangement == UNKNOWN || dimensions == 0) return layout;
  layout.stride[0] = 1;
  if (!channels) channels = arrangement == RGBA ? 4 : 3;
  if (dimensions != 3 || channels > 4) return layout;
  layout.extent[2] = (int32_t)channels;
  if (arrangement == PLANAR) return layout;
  layout.stride[0] = (int32_t)channels;
  layout.stride[2] = 1;
  return layout;
}

static inline const AmbroLayout *layouts_for(Compiler *c, const char *report,
                                             Arrangement arrangement) {
  static const char key[] = "\"fixed\":[";
  AmbroLayout *layouts = NEW_ARRAY(c, AmbroLayout, MOST_BUFFERS);
  int count = 0;
  for (const char *at = strstr(report, key); at && count < MOST_BUFFERS; at = strstr(at + 1, key))
    layouts[count++] = layout_for(at + strlen(key), arrangement);
  return layouts;
}

static inline bool is_error(const char *report) {
  return strncmp(report, "{\"error\":", strlen("{\"error\":")) == 0;
}

// Gives the report, once it has seen that the answer is a module or the program's own fault.
static inline const char *call(Compiler *c, AmbroResult *(*entry)(const AmbroRequest *),
                               AmbroRequest request, const char *source, size_t length) {
  // With no zero after it, so that reading past its end is caught.
  char *exact = malloc(MAX(length, 1));
  if (!exact) fail(c, "memory", NO_SPAN, "no room for the source");
  request.source = memcpy(exact, source, length);
  request.source_length = (uint32_t)length;
  request.schedule_length = request.schedule ? (uint32_t)strlen(request.schedule) : 0;
  request.standard_modules = stdlib_modules;
  request.standard_module_count = COUNT(stdlib_modules);
  AmbroResult *result = entry(&request);
  free(exact);
  if (!result) fail(c, "memory", NO_SPAN, "there is no result");
  const char *report = copy_text(c, result->report, (int)result->report_length);
  bool has_module = result->module_length > 8 && memcmp(result->module, "\0asm", 4) == 0;
  ambro_free_result(result);
  CHECK(has_module != is_error(report) && !strstr(report, "\"code\":\"internal\""),
        "%s\nunder %s gives %s", source, request.schedule ? request.schedule : "its own schedule",
        report);
  return report;
}

#endif
