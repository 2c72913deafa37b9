// Text -> tokens.
#ifndef SYNTAX_LEXER_H
#define SYNTAX_LEXER_H

#include "support/diagnostics.h"

typedef enum {
  TOKEN_NAME,
  TOKEN_INTEGER,
  TOKEN_FRACTION,
  TOKEN_STRING,
  TOKEN_SYMBOL, // punctuation and reserved words; a line end that closes a statement is ";"
  TOKEN_END,
} TokenKind;

typedef struct {
  TokenKind kind;
  const char *text;
  Span span;
  int precedence;  // of a binary operator, higher binding tighter; else 0
  bool joins_line; // it alone keeps the line above from ending its statement
} Token;

enum { COMPARISON_PRECEDENCE = 3 };

// The last token is TOKEN_END.
const Token *tokenize(Compiler *c, const Source *source);
// Copies the text, without any byte order mark.
Source *new_source(Compiler *c, const char *label, const char *text, size_t length);

#endif
