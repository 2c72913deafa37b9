// Text to tokens, however the file was saved.
#include "check.h"
#include "syntax/lexer.h"

typedef struct {
  const char *text;
  const char *wanted; // the tokens with a space between, or the error's first line
} Case;

static const Case cases[] = {
    {"", ""},
    {"\xEF\xBB\xBF", ""},
    {"\xEF\xBB\xBFlet a = 1", "let a = 1"},
    {"a\nb\r\nc\rd", "a ; b ; c ; d"},
    {"\n\n\ta\t=\t1\n \t\r\n\r\nb\n", "a = 1 ; b"},
    {"a\xC2\xA0= 1", "a = 1"},
    {"a // b\r\nc /* d */ e // f", "a ; c e"},
    {"a /* // */ b // /*\nc", "a b ; c"},
    {"f(a\n,\nb\n)[\n0\n]\ng", "f ( a , b ) [ 0 ] ; g"},
    {"a =\nb +\r\nc,\nd", "a = b + c , d"},
    {"a\n  .b()\n\n  // c\n  .d()", "a . b ( ) . d ( )"},
    {"a\n? b\n: c\n- d\ndiv e", "a ? b : c - d div e"},
    {"if a { b }\nelse { c }", "if a { b } else { c }"},
    {"f({ a\nb })", "f ( { a ; b } )"},
    {"a\n!b\n(c)", "a ; ! b ; ( c )"},
    {"a\nfor i", "a ; for i"},
    {"0..n 1..=2 1.5..2", "0 .. n 1 ..= 2 1.5 .. 2"},
    {"0xFF 0Xff .5 1e-3 2E+4", "0xFF 0Xff .5 1e-3 2E+4"},
    {"a<<=b<=c!=d", "a << = b <= c != d"},
    {"\"a // b\" c", "\"a // b\" c"},
    {"a\r\n\t1.5f", "syntax error at 2:2: this is not a number"},
    {"0x", "syntax error at 1:1: this is not a number"},
    {"1.", "syntax error at 1:1: this is not a number"},
    {"a\r\r/* b", "syntax error at 3:1: this comment never ends"},
    {"/*/", "syntax error at 1:1: this comment never ends"},
    {"\"a\r\n\"", "syntax error at 1:1: this text never ends"},
    {"\xEF\xBB\xBF#", "syntax error at 1:1: this character is no part of the language"},
    {"/* \xC3\xA9 */ $", "syntax error at 1:9: this character is no part of the language"},
};

static const char *tokens_or_error(Compiler *c, const char *text) {
  if (setjmp(c->on_error)) {
    const char *message = c->error->message;
    c->error = NULL;
    return copy_text(c, message, (int)strcspn(message, "\n"));
  }
  Text *joined = NEW(c, Text);
  const Token *token = tokenize(c, new_source(c, NULL, text, strlen(text)));
  for (; token->kind != TOKEN_END; token++)
    append(c, joined, "%s%s", joined->count ? " " : "", token->text);
  return text_of(joined);
}

static void case_gives_its_tokens(Compiler *c, int index) {
  CHECK_TEXT(tokens_or_error(c, cases[index].text), cases[index].wanted);
}

static void tokens_have_kinds_and_spans(Compiler *c, int seed) {
  (void)seed;
  static const char text[] = "\xEF\xBB\xBFinputs\tinput 12 0x1E 1e3 .5 \"s\"";
  static const TokenKind kinds[] = {TOKEN_NAME,     TOKEN_SYMBOL,   TOKEN_INTEGER, TOKEN_INTEGER,
                                    TOKEN_FRACTION, TOKEN_FRACTION, TOKEN_STRING,  TOKEN_END};
  const Token *tokens = tokenize(c, new_source(c, NULL, text, strlen(text)));
  for (int i = 0; i < COUNT(kinds); i++) {
    CHECK(tokens[i].kind == kinds[i], "'%s' is of kind %d", tokens[i].text, tokens[i].kind);
    CHECK_TEXT(span_text(c, tokens[i].span), tokens[i].text);
  }
}

int main(void) {
  run_rounds(case_gives_its_tokens, COUNT(cases));
  run_rounds(tokens_have_kinds_and_spans, 1);
  return exit_status();
}
