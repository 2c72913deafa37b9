#include "support/passes.h"

#include "support/host.h"

void start_passes(PassLog *log) {
  if (log) log->start = milliseconds_now();
}

void end_pass(Compiler *c, PassLog *log, const char *name,
              const char *(*describe)(const void *subject), const void *subject) {
  if (!log) return;
  double spent = milliseconds_now() - log->start;
  PUSH(c, log->records, (PassRecord){name, spent, describe ? describe(subject) : ""});
  start_passes(log);
}
