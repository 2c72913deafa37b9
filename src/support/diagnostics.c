#include "support/diagnostics.h"

#include "support/work.h"

enum { CONTEXT_BYTES = 80, MAX_WARNINGS = 20, MAX_SUGGESTED_LENGTH = 40 };

static bool is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

static bool continues_character(char byte) {
  return ((unsigned char)byte & 0xC0) == 0x80;
}

static int count_characters(const char *text, int start, int end) {
  int count = 0;
  for (int at = start; at < end; at++) count += !continues_character(text[at]);
  return count;
}

static void append_repeated(Compiler *c, Text *text, char byte, int count) {
  for (int i = 0; i < count; i++) append_bytes(c, text, &byte, 1);
}

// Shows the part of the line around the span, and the caret beneath it.
static void append_excerpt(Compiler *c, Text *out, Span span, int line_start, int line) {
  const char *text = span.source->text;
  int first = MAX(line_start, span.start - CONTEXT_BYTES);
  while (first < span.start && continues_character(text[first])) first++;
  int last = span.start;
  while (last < span.source->length && !is_line_end(text[last]) &&
         (last < span.start + CONTEXT_BYTES || continues_character(text[last])))
    last++;

  const char *number = format(c, "%d", line);
  append(c, out, "\n  %s | ", number);
  for (int at = first; at < last; at++)
    append_bytes(c, out, (unsigned char)text[at] < ' ' ? " " : &text[at], 1);
  append(c, out, "\n  %*s | ", (int)strlen(number), "");
  append_repeated(c, out, ' ', count_characters(text, first, span.start));
  append_repeated(c, out, '^', MAX(1, count_characters(text, span.start, MIN(span.end, last))));
}

typedef struct {
  int line, column, line_start;
} Position;

static Position position_of_span(Compiler *c, Span span) {
  spend(c, span.start / BYTES_PER_UNIT);
  const char *text = span.source->text;
  Position position = {.line = 1};
  for (int at = 0; at < span.start; at++) {
    if (!is_line_end(text[at]) || (text[at] == '\r' && text[at + 1] == '\n')) continue;
    position.line++;
    position.line_start = at + 1;
  }
  position.column = 1 + count_characters(text, position.line_start, span.start);
  return position;
}

static const char *describe_place(Compiler *c, Span span) {
  Position at = position_of_span(c, span);
  const char *label = span.source->label;
  return format(c, "%d:%d%s%s", at.line, at.column, label ? " of " : "", label ? label : "");
}

static Diagnostic *compose(Compiler *c, const char *code, const char *kind, Span span,
                           const char *words) {
  Diagnostic *result = NEW(c, Diagnostic);
  const char *mend = strchr(words, '\n');
  int headline = (int)(mend ? (size_t)(mend - words) : strlen(words));
  Text out = {0};
  result->code = code;
  if (!span.source) {
    append(c, &out, "%s %s: %.*s", code, kind, headline, words);
    if (mend) append(c, &out, "; %s", mend + 1);
    result->message = text_of(&out);
    return result;
  }
  Position at = position_of_span(c, span);
  result->line = at.line;
  result->column = at.column;
  append(c, &out, "%s %s at %s", code, kind, describe_place(c, span));
  bool is_called = span.source->is_standard && STATE(c)->call_site;
  if (is_called) append(c, &out, ", called at %s", describe_place(c, *STATE(c)->call_site));
  append(c, &out, ": %.*s", headline, words);
  append_excerpt(c, &out, span, at.line_start, at.line);
  // The caller cannot mend the module's text.
  if (mend) append(c, &out, is_called ? " see to that call's argument: %s" : " %s", mend + 1);
  result->message = text_of(&out);
  return result;
}

Diagnostic *diagnose(Compiler *c, const char *code, Span span, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *words = format_list(c, pattern, arguments);
  va_end(arguments);
  return compose(c, code, "error", span, words);
}

void raise_error(Compiler *c, const Diagnostic *error) {
  STATE(c)->error = error;
  longjmp(STATE(c)->on_error, 1);
}

void fail(Compiler *c, const char *code, Span span, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *words = format_list(c, pattern, arguments);
  va_end(arguments);
  raise_error(c, compose(c, code, "error", span, words));
}

void warn(Compiler *c, const char *code, Span span, const char *pattern, ...) {
  if (STATE(c)->warnings.count >= MAX_WARNINGS) return;
  va_list arguments;
  va_start(arguments, pattern);
  const char *words = format_list(c, pattern, arguments);
  va_end(arguments);
  const Diagnostic *warning = compose(c, code, "warning", span, words);
  for (int i = 0; i < STATE(c)->warnings.count; i++) {
    if (same_text(STATE(c)->warnings.items[i]->message, warning->message)) return;
  }
  PUSH(c, STATE(c)->warnings, warning);
}

void append_diagnostic_json(Compiler *c, Text *json, const Diagnostic *diagnostic) {
  append(c, json, "{\"code\":\"%s\",\"message\":", diagnostic->code);
  append_json_string(c, json, diagnostic->message);
  if (diagnostic->detail) {
    append(c, json, ",\"detail\":");
    append_json_string(c, json, diagnostic->detail);
  }
  if (diagnostic->line)
    append(c, json, ",\"line\":%d,\"column\":%d", diagnostic->line, diagnostic->column);
  append(c, json, "}");
}

const char *span_text(Compiler *c, Span span) {
  return copy_text(c, span.source->text + span.start, span.end - span.start);
}

// Counts insertions, deletions, changes and swaps of neighbours.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
  int cost[MAX_SUGGESTED_LENGTH + 1][MAX_SUGGESTED_LENGTH + 1] = {{0}};
  for (int i = 0; i <= a_length; i++) {
    for (int j = 0; j <= b_length; j++) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
      best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  }
  return cost[a_length][b_length];
}

void consider_name(Suggestion *suggestion, const char *name) {
  int wanted_length = (int)strlen(suggestion->wanted);
  int length = (int)strlen(name);
  if (MAX(wanted_length, length) > MAX_SUGGESTED_LENGTH) return;
  int distance = edit_distance(suggestion->wanted, wanted_length, name, length);
  if (distance == 0 || 3 * distance > wanted_length) return;
  if (suggestion->best && distance >= suggestion->distance) return;
  suggestion->best = name;
  suggestion->distance = distance;
}

const char *suggestion_text(Compiler *c, const Suggestion *suggestion, const char *otherwise) {
  return suggestion->best ? format(c, "did you mean '%s'?", suggestion->best) : otherwise;
}
