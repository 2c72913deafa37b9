// Programs with a slip in them give a module or an error of the user's, and never a crash.
#include "programs.h"
#include "syntax/lexer.h"

static glob_t paths;
static int accepted, refused;

typedef ARRAY(const char *) Words;

static const char *const stand_ins[] = {
    "0",   "1",      "-1", "2147483647", "4294967296", "1e40", "0.0", "true", "x",   "y",   "w",
    "out", "(1, 2)", "+",  "-",          "*",          "div",  "%",   "<<",   "..=", "u64", "f64"};

// Each token, with the blanks and comments before it.
static Words words_of(Compiler *c, const char *text) {
  Words words = {0};
  const Source *source = new_source(c, NULL, text, strlen(text));
  int start = 0;
  for (const Token *token = tokenize(c, source); token->kind != TOKEN_END; token++) {
    if (token->span.end == start) continue;
    PUSH(c, words, span_text(c, (Span){source, start, token->span.start}));
    PUSH(c, words, span_text(c, token->span));
    start = token->span.end;
  }
  return words;
}

static int kind_of(const char *word) {
  if (word[0] >= '0' && word[0] <= '9') return 0;
  return word[0] >= 'a' && word[0] <= 'z' ? 1 : 2 + !strchr("+-*/%&|^<>", word[0]);
}

// Swaps within a kind often still parse, and so reach the later passes.
static void mutate(Compiler *c, Random *random, Words words) {
  const char **word = &words.items[2 * below(random, words.count / 2) + 1];
  const char **other = word;
  for (int tries = 0; tries < 9 && (other == word || kind_of(*other) != kind_of(*word)); tries++)
    other = &words.items[2 * below(random, words.count / 2) + 1];
  const char *held = *word;
  switch (below(random, 6)) {
  case 0: *word = ""; break;
  case 1:
    *word = *other;
    *other = held;
    break;
  case 2:
  case 3: *word = *other; break;
  default: *word = format(c, " %s ", PICK(random, stand_ins));
  }
}

static const char *mutation_of(Compiler *c, Random *random, const char *source) {
  if (one_in(random, 10)) return copy_text(c, source, below(random, (int)strlen(source)));
  Words words = words_of(c, source);
  for (int count = one_in(random, 4) ? 2 : 1; count > 0; count--) mutate(c, random, words);
  Text text = {0};
  for (int i = 0; i < words.count; i++) append(c, &text, "%s", words.items[i]);
  return text_of(&text);
}

static void mutation_is_answered(Compiler *c, int seed) {
  Random random = {(uint64_t)seed};
  const char *path = paths.gl_pathv[seed % (int)paths.gl_pathc];
  if (strstr(path, "/errors/")) return;
  const char *source = mutation_of(c, &random, read_text(c, path));
  // After a crash, SHOW=1 in the environment tells which text it was.
  if (getenv("SHOW")) (void)fprintf(stderr, "// seed %d\n%s\n", seed, source);
  const char *report = call(c, ambro_check, (AmbroRequest){0}, source, strlen(source));
  *(is_error(report) ? &refused : &accepted) += 1;
  if (is_error(report)) return;
  AmbroRequest request = {.layouts = layouts_for(c, report, below(&random, ARRANGEMENTS))};
  call(c, ambro_generate, request, source, strlen(source));
}

int main(void) {
  paths = find_programs();
  run_rounds(mutation_is_answered, scaled(1200));
  CHECK(accepted > 30 && refused > 30, "%d were accepted and %d refused", accepted, refused);
  globfree(&paths);
  return exit_status();
}
