#include "support/text.h"

void append_bytes(Compiler *c, Text *text, const void *bytes, int count) {
  if (count == 0) return;
  while (text->count + count >= text->capacity)
    text->items = grow_array(c, text->items, &text->capacity, 1);
  memcpy(text->items + text->count, bytes, (size_t)count);
  text->count += count;
}

const char *copy_text(Compiler *c, const char *start, int length) {
  return memcpy(allocate(c, (size_t)length + 1), start, (size_t)length);
}

const char *format(Compiler *c, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *result = format_list(c, pattern, arguments);
  va_end(arguments);
  return result;
}

void append(Compiler *c, Text *text, const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  const char *piece = format_list(c, pattern, arguments);
  va_end(arguments);
  append_bytes(c, text, piece, (int)strlen(piece));
}

void append_json_string(Compiler *c, Text *text, const char *string) {
  append_bytes(c, text, "\"", 1);
  for (const char *at = string; *at; at++) {
    unsigned char byte = (unsigned char)*at;
    if (byte < ' ' || byte == '"' || byte == '\\') {
      append(c, text, "\\u%04x", byte);
    } else {
      append_bytes(c, text, at, 1);
    }
  }
  append_bytes(c, text, "\"", 1);
}

const char *text_of(const Text *text) {
  return text->items ? text->items : "";
}

const char *amount_of(Compiler *c, int count, const char *one, const char *several) {
  return format(c, "%d %s", count, count == 1 ? one : several);
}
