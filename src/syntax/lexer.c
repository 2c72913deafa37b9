#include "syntax/lexer.h"

#include <ctype.h>

#include "support/work.h"

// Whether a line end next to the symbol leaves the statement open.
enum { JOINS_NEXT = 1, JOINS_PREVIOUS = 2, JOINS_BOTH = 3 };

typedef struct {
  const char *text;
  int precedence;
  int joins;
} Symbol;

// Longer spellings come first.
static const Symbol punctuation[] = {
    {"..=", 0, JOINS_NEXT},
    {"..", 0, JOINS_NEXT},
    {"||", 1, JOINS_BOTH},
    {"&&", 2, JOINS_BOTH},
    {"==", 3, JOINS_BOTH},
    {"!=", 3, JOINS_BOTH},
    {"<=", 3, JOINS_BOTH},
    {">=", 3, JOINS_BOTH},
    {"<<", 7, JOINS_BOTH},
    {">>", 7, JOINS_BOTH},
    {"+=", 0, JOINS_NEXT},
    {"-=", 0, JOINS_NEXT},
    {"*=", 0, JOINS_NEXT},
    {"/=", 0, JOINS_NEXT},
    {"(", 0, 0},
    {")", 0, 0},
    {",", 0, JOINS_NEXT},
    {"<", 3, JOINS_BOTH},
    {">", 3, JOINS_BOTH},
    {"|", 4, JOINS_BOTH},
    {"^", 5, JOINS_BOTH},
    {"&", 6, JOINS_BOTH},
    {"+", 8, JOINS_BOTH},
    {"-", 8, JOINS_BOTH},
    {"*", 9, JOINS_BOTH},
    {"/", 9, JOINS_BOTH},
    {"%", 9, JOINS_BOTH},
    {"=", 0, JOINS_NEXT},
    {".", 0, JOINS_BOTH},
    {"?", 0, JOINS_BOTH},
    {":", 0, JOINS_BOTH},
    {"!", 0, JOINS_NEXT},
    {"~", 0, JOINS_NEXT},
    {";", 0, 0},
    {"[", 0, 0},
    {"]", 0, 0},
    {"{", 0, 0},
    {"}", 0, 0},
};

static const Symbol reserved_words[] = {
    {"input", 0, 0},   {"output", 0, 0},   {"param", 0, 0},         {"const", 0, 0},
    {"let", 0, 0},     {"def", 0, 0},      {"import", 0, 0},        {"for", 0, 0},
    {"in", 0, 0},      {"if", 0, 0},       {"else", 0, JOINS_BOTH}, {"div", 9, JOINS_BOTH},
    {"require", 0, 0}, {"schedule", 0, 0}, {"true", 0, 0},          {"false", 0, 0},
};

typedef struct {
  Compiler *c;
  const Source *source;
  const char *text;
  int at;
  ARRAY(Token) tokens;
  Text brackets; // those still open
  bool line_ended, last_joins_next;
} Lexer;

static Span span_from(const Lexer *l, int start) {
  return (Span){l->source, start, l->at};
}

static bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

static bool is_word_byte(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || is_digit(byte) ||
         byte == '_';
}

static bool looks_at(const Lexer *l, const char *text) {
  const char *at = l->text + l->at;
  while (*text && *text == *at) {
    text++;
    at++;
  }
  return !*text;
}

static bool at_line_end(const Lexer *l) {
  return l->at >= l->source->length || looks_at(l, "\n") || looks_at(l, "\r");
}

static void skip_block_comment(Lexer *l) {
  int start = l->at;
  for (l->at += 2; !looks_at(l, "*/"); l->at++) {
    if (l->at >= l->source->length)
      fail(l->c, "syntax", (Span){l->source, start, start + 2},
           "this comment never ends\nclose it with '*/'");
  }
  l->at += 2;
}

static void skip_blanks(Lexer *l) {
  static const char no_break_space[] = "\xC2\xA0"; // comes with text pasted from a page
  while (l->at < l->source->length) {
    char byte = l->text[l->at];
    if (byte == ' ' || (byte >= '\t' && byte <= '\r')) {
      l->line_ended |= byte == '\n' || byte == '\r';
      l->at++;
    } else if (byte != '/' && byte != no_break_space[0]) {
      return;
    } else if (looks_at(l, no_break_space)) {
      l->at += 2;
    } else if (looks_at(l, "//")) {
      while (!at_line_end(l)) l->at++;
    } else if (looks_at(l, "/*")) {
      skip_block_comment(l);
    } else {
      return;
    }
  }
}

static void add_token(Lexer *l, TokenKind kind, int start, Symbol symbol) {
  if (l->at - start > MAX_TOKEN_BYTES)
    fail(l->c, "limit", span_from(l, start), "this is over %d bytes long", MAX_TOKEN_BYTES);
  bool counts_line_ends = !l->brackets.count || l->brackets.items[l->brackets.count - 1] == '{';
  bool may_end = l->line_ended && counts_line_ends && !l->last_joins_next;
  if (may_end && !(symbol.joins & JOINS_PREVIOUS) && l->tokens.count) {
    int end = l->tokens.items[l->tokens.count - 1].span.end;
    PUSH(l->c, l->tokens, (Token){TOKEN_SYMBOL, ";", {l->source, end, end}, 0, false});
  }
  PUSH(l->c, l->tokens,
       (Token){kind, symbol.text, span_from(l, start), symbol.precedence, may_end});
  l->line_ended = false;
  l->last_joins_next = symbol.joins & JOINS_NEXT;
}

static void add_spelled_token(Lexer *l, TokenKind kind, int start) {
  add_token(l, kind, start, (Symbol){.text = span_text(l->c, span_from(l, start))});
}

static void skip_digits(Lexer *l) {
  while (is_digit(l->text[l->at])) l->at++;
}

static TokenKind scan_decimal(Lexer *l) {
  const char *text = l->text;
  TokenKind kind = TOKEN_INTEGER;
  skip_digits(l);
  if (text[l->at] == '.' && is_digit(text[l->at + 1])) {
    kind = TOKEN_FRACTION;
    l->at++;
    skip_digits(l);
  }
  if (!looks_at(l, "e") && !looks_at(l, "E")) return kind;
  int exponent = l->at + 1 + (text[l->at + 1] == '-' || text[l->at + 1] == '+');
  if (!is_digit(text[exponent])) return kind;
  l->at = exponent;
  skip_digits(l);
  return TOKEN_FRACTION;
}

static void scan_number(Lexer *l) {
  int start = l->at;
  TokenKind kind = TOKEN_INTEGER;
  if ((looks_at(l, "0x") || looks_at(l, "0X")) && isxdigit((unsigned char)l->text[start + 2])) {
    for (l->at += 2; isxdigit((unsigned char)l->text[l->at]);) l->at++;
  } else {
    kind = scan_decimal(l);
  }
  if (is_word_byte(l->text[l->at]) || (looks_at(l, ".") && !looks_at(l, ".."))) {
    l->at++;
    fail(l->c, "syntax", span_from(l, start),
         "this is not a number\nnumbers look like 12, 0xFF, 1.5 or 1e-3, with no suffix");
  }
  add_spelled_token(l, kind, start);
}

static void scan_word(Lexer *l) {
  int start = l->at;
  while (is_word_byte(l->text[l->at])) l->at++;
  const char *word = span_text(l->c, span_from(l, start));
  for (int i = 0; i < COUNT(reserved_words); i++) {
    if (word[0] != reserved_words[i].text[0] || !same_text(word, reserved_words[i].text)) continue;
    add_token(l, TOKEN_SYMBOL, start, reserved_words[i]);
    return;
  }
  add_token(l, TOKEN_NAME, start, (Symbol){.text = word});
}

static _Noreturn void fail_at_character(const Lexer *l) {
  const char *mend = looks_at(l, "#") ? "a comment starts with '//'" : "remove it";
  fail(l->c, "syntax", (Span){l->source, l->at, l->at + 1},
       "this character is no part of the language\n%s", mend);
}

static void scan_string(Lexer *l) {
  int start = l->at;
  for (l->at++; !looks_at(l, "\""); l->at++) {
    if (at_line_end(l))
      fail(l->c, "syntax", span_from(l, start), "this text never ends\nclose it with '\"'");
    if (!l->text[l->at]) fail_at_character(l);
  }
  l->at++;
  add_spelled_token(l, TOKEN_STRING, start);
}

static void scan_punctuation(Lexer *l) {
  int start = l->at;
  for (int i = 0; i < COUNT(punctuation); i++) {
    const char *text = punctuation[i].text;
    if (text[0] != l->text[start] || !looks_at(l, text)) continue;
    l->at += (int)strlen(text);
    add_token(l, TOKEN_SYMBOL, start, punctuation[i]);
    char byte = text[0];
    if (byte == '(' || byte == '[' || byte == '{') PUSH(l->c, l->brackets, byte);
    if ((byte == ')' || byte == ']' || byte == '}') && l->brackets.count) l->brackets.count--;
    return;
  }
  fail_at_character(l);
}

const Token *tokenize(Compiler *c, const Source *source) {
  spend(c, source->length - source->start);
  Lexer l = {.c = c, .source = source, .text = source->text, .at = source->start};
  for (skip_blanks(&l); l.at < source->length; skip_blanks(&l)) {
    char byte = l.text[l.at];
    if (is_digit(byte) || (byte == '.' && is_digit(l.text[l.at + 1]))) {
      scan_number(&l);
    } else if (is_word_byte(byte)) {
      scan_word(&l);
    } else if (byte == '"') {
      scan_string(&l);
    } else {
      scan_punctuation(&l);
    }
  }
  int end = l.tokens.count ? l.tokens.items[l.tokens.count - 1].span.end : 0;
  PUSH(c, l.tokens, (Token){TOKEN_END, "", {source, end, end}, 0, false});
  return l.tokens.items;
}

Source *new_source(Compiler *c, const char *label, const char *text, size_t length) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  size_t mark_length = sizeof byte_order_mark - 1;
  if (length > MAX_SOURCE_BYTES)
    fail(c, "limit", NO_SPAN, "%s is over 1 MB of text", label ? label : "the program");
  if (length >= mark_length && memcmp(text, byte_order_mark, mark_length) == 0) {
    text += mark_length;
    length -= mark_length;
  }
  Source *source = NEW(c, Source);
  *source =
      (Source){.label = label, .text = copy_text(c, text, (int)length), .length = (int)length};
  return source;
}
