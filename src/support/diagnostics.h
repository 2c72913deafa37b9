// Errors and warnings that point into source text.
#ifndef SUPPORT_DIAGNOSTICS_H
#define SUPPORT_DIAGNOSTICS_H

#include "support/text.h"

typedef struct {
  const char *label; // how messages name this text; NULL for the program itself
  const char *text;
  int length;
  bool is_standard; // a module that the user did not write
  int start;        // where reading begins
} Source;

typedef struct Span {
  const Source *source; // NULL if there is nothing to point at
  int start, end;
  FOURTH_WORD;
} Span;

#define NO_SPAN ((Span){0})

struct Diagnostic {
  const char *code;
  const char *message;
  const char *detail; // of a refusal at run time: text with {0}, {1}, ... for the values found
  int line, column;   // from 1, or 0
};

// In each pattern, text after a line end is the mend, which is shown beside the caret.
Diagnostic *diagnose(Compiler *c, const char *code, Span span, const char *pattern, ...)
    PRINTF_LIKE(4);
_Noreturn void fail(Compiler *c, const char *code, Span span, const char *pattern, ...)
    PRINTF_LIKE(4);
void warn(Compiler *c, const char *code, Span span, const char *pattern, ...) PRINTF_LIKE(4);
_Noreturn void raise_error(Compiler *c, const Diagnostic *error);

void append_diagnostic_json(Compiler *c, Text *json, const Diagnostic *diagnostic);
const char *span_text(Compiler *c, Span span);

// Finds the nearest of the names it is shown to a misspelt one.
typedef struct {
  const char *wanted;
  const char *best;
  int distance;
} Suggestion;

void consider_name(Suggestion *suggestion, const char *name);
// "did you mean 'x'?", or `otherwise` if nothing was near.
const char *suggestion_text(Compiler *c, const Suggestion *suggestion, const char *otherwise);

#endif
