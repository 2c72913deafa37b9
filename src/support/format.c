// The part of printf that the compiler uses: c, s, d, u, x, f and g, with a width, a precision,
// the flag 0 and the length ll.
#include "support/host.h"
#include "support/text.h"

enum { DEFAULT_PRECISION = 6 };

typedef struct {
  const char *at;
  va_list arguments;
} Pattern;

static bool skip(Pattern *p, char wanted) {
  if (*p->at != wanted) return false;
  p->at++;
  return true;
}

static int read_count(Pattern *p) {
  if (skip(p, '*')) return va_arg(p->arguments, int);
  int count = 0;
  while (*p->at >= '0' && *p->at <= '9') count = 10 * count + (*p->at++ - '0');
  return count;
}

// Writes backwards from `end`, and gives the start.
static char *write_integer(Pattern *p, char *end, char conversion, bool is_long) {
  bool is_signed = conversion == 'd';
  int64_t number = is_long ? va_arg(p->arguments, long long) : va_arg(p->arguments, int);
  if (!is_long && !is_signed) number = (uint32_t)number;
  bool is_negative = is_signed && number < 0;
  uint64_t rest = is_negative ? -(uint64_t)number : (uint64_t)number;
  unsigned base = conversion == 'x' ? 16 : 10;
  do {
    *--end = "0123456789abcdef"[rest % base];
    rest /= base;
  } while (rest);
  if (is_negative) *--end = '-';
  return end;
}

static void append_conversion(Compiler *c, Text *text, Pattern *p) {
  const char *padding = skip(p, '0') ? "0" : " ";
  int width = read_count(p);
  int precision = skip(p, '.') ? read_count(p) : -1;
  bool is_long = *p->at == 'l';
  if (is_long) p->at += strlen("ll");
  char conversion = *p->at++;
  char buffer[MAX_NUMBER_BYTES];
  const char *piece = buffer;
  int length = 0;
  if (conversion == 's') {
    piece = va_arg(p->arguments, const char *);
    while (length != precision && piece[length]) length++;
  } else if (conversion == 'c' || conversion == '%') {
    buffer[length++] = (char)(conversion == 'c' ? va_arg(p->arguments, int) : '%');
  } else if (conversion == 'f' || conversion == 'g') {
    if (precision < 0) precision = DEFAULT_PRECISION;
    length = write_number(buffer, conversion, precision, va_arg(p->arguments, double));
  } else {
    assert(conversion == 'd' || conversion == 'u' || conversion == 'x');
    piece = write_integer(p, buffer + sizeof buffer, conversion, is_long);
    length = (int)(buffer + sizeof buffer - piece);
  }
  for (; width > length; width--) append_bytes(c, text, padding, 1);
  append_bytes(c, text, piece, length);
}

const char *format_list(Compiler *c, const char *pattern, va_list arguments) {
  char brief[128];
  Text text = {brief, 0, sizeof brief};
  Pattern p = {.at = pattern};
  va_copy(p.arguments, arguments);
  while (*p.at) {
    const char *start = p.at;
    while (*p.at && *p.at != '%') p.at++;
    append_bytes(c, &text, start, (int)(p.at - start));
    if (skip(&p, '%')) append_conversion(c, &text, &p);
  }
  va_end(p.arguments);
  return copy_text(c, text.items, text.count);
}
