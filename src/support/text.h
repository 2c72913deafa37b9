// Growable text and bytes.
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdarg.h>

#include "support/compiler.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

// Always followed by a zero byte, unless empty.
typedef ARRAY(char) Text;

void append_bytes(Compiler *c, Text *text, const void *bytes, int count);
void append(Compiler *c, Text *text, const char *pattern, ...) PRINTF_LIKE(3);
void append_json_string(Compiler *c, Text *text, const char *string);
const char *text_of(const Text *text);
const char *format(Compiler *c, const char *pattern, ...) PRINTF_LIKE(2);
const char *format_list(Compiler *c, const char *pattern, va_list arguments);
// As in "1 index" and "2 indices".
const char *amount_of(Compiler *c, int count, const char *one, const char *several);
const char *copy_text(Compiler *c, const char *start, int length);

#endif
