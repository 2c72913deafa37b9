// Changes inputs by tokens, operands and lines, so that most still parse and reach later passes.
#include <ctype.h>

#include "../unit/check.h"
#include "phrases.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed);

typedef struct {
  int start, end;
} Piece;

typedef ARRAY(Piece) Pieces;

typedef struct {
  Compiler *c;
  Random *random;
  const char *text;
  int length;
  Pieces names, numbers, operands, callees, operators, lines;
} Outline;

static bool is_among(const char *word, const char *const *words, int count) {
  for (int i = 0; i < count; i++) {
    if (same_text(word, words[i])) return true;
  }
  return false;
}

static const char *text_in(const Outline *o, Piece piece) {
  return copy_text(o->c, o->text + piece.start, piece.end - piece.start);
}

// Past the bracket that closes the one at `at`.
static int end_of_brackets(const Outline *o, int at) {
  for (int depth = 0; at < o->length; at++) {
    depth += (o->text[at] == '(') + (o->text[at] == '[');
    depth -= (o->text[at] == ')') + (o->text[at] == ']');
    if (depth == 0) return at + 1;
  }
  return at;
}

static int add_word(Outline *o, int start) {
  Piece word = {start, start};
  bool is_number = isdigit((unsigned char)o->text[start]);
  while (isalnum((unsigned char)o->text[word.end]) || o->text[word.end] == '_' ||
         (is_number && o->text[word.end] == '.' && o->text[word.end + 1] != '.'))
    word.end++;
  if (is_among(text_in(o, word), keywords, COUNT(keywords))) return word.end;
  Piece operand = word;
  while (o->text[operand.end] == '(' || o->text[operand.end] == '[')
    operand.end = end_of_brackets(o, operand.end);
  Pieces *kind = operand.end > word.end ? &o->callees : &o->names;
  if (is_number) kind = &o->numbers;
  PUSH(o->c, *kind, word);
  // What starts a line or follows a dot is being defined or scheduled.
  if (start > 0 && !strchr("\n\f.", o->text[start - 1])) PUSH(o->c, o->operands, operand);
  return word.end;
}

static Outline outline_of(Compiler *c, Random *random, const char *text, int length) {
  Outline o = {c, random, copy_text(c, text, length), length, .names = {0}};
  for (int at = 0, line_start = 0; at < length;) {
    int start = at++;
    int symbols = (int)strspn(o.text + start, "+-*/%&|^<>");
    if (isalnum((unsigned char)text[start]) || text[start] == '_') {
      at = add_word(&o, start);
    } else if (symbols) {
      at = start + symbols;
      PUSH(c, o.operators, (Piece){start, at});
    } else if (text[start] == '\n') {
      PUSH(c, o.lines, (Piece){line_start, at});
      line_start = at;
    } else if (text[start] == '\f') {
      line_start = at;
    }
  }
  return o;
}

static Piece any_of(const Outline *o, Pieces pieces) {
  return pieces.count ? pieces.items[below(o->random, pieces.count)] : (Piece){0};
}

// Names are seen only near their definitions, so a near piece is the likeliest to fit.
static Piece near(const Outline *o, Pieces pieces, Piece place) {
  Piece best = any_of(o, pieces);
  for (int tries = below(o->random, 24); tries > 0; tries--) {
    Piece next = any_of(o, pieces);
    int distance = abs(next.start - place.start);
    if (distance && distance < abs(best.start - place.start)) best = next;
  }
  return best;
}

// phrases.h says what the capitals stand for.
static const char *fill_in(const Outline *o, const char *phrase, Piece place) {
  Text out = {0};
  for (const char *at = phrase; *at; at++) {
    const char *part = copy_text(o->c, at, 1);
    if (*at == 'T') part = text_in(o, place);
    if (*at == 'E') part = text_in(o, near(o, o->operands, place));
    if (*at == 'F') part = text_in(o, near(o, o->callees, place));
    if (*at == 'A') part = text_in(o, near(o, o->names, place));
    if (*at == 'V') part = PICK(o->random, loop_names);
    if (*at == 'N') part = PICK(o->random, numbers);
    if (*at == 'S') part = PICK(o->random, small_numbers);
    if (*at == 'O') part = PICK(o->random, operators);
    if (*at == 'Y') part = PICK(o->random, types);
    if (*at == 'D') part = fill_in(o, PICK(o->random, directives), place);
    append(o->c, &out, "%s", part);
  }
  return text_of(&out);
}

static Text replaced(const Outline *o, Piece piece, const char *replacement) {
  Text out = {0};
  append_bytes(o->c, &out, o->text, piece.start);
  append(o->c, &out, "%s", replacement);
  append_bytes(o->c, &out, o->text + piece.end, o->length - piece.end);
  return out;
}

static Text rephrased(const Outline *o, Pieces pieces, const char *phrase) {
  Piece piece = any_of(o, pieces);
  return replaced(o, piece, fill_in(o, phrase, piece));
}

static Text with_relative(const Outline *o) {
  Piece piece = any_of(o, o->callees);
  const char *word = text_in(o, piece);
  for (int tries = 0; tries < 40; tries++) {
    const char *const *family = PICK(o->random, families);
    int count = 0;
    while (count < FAMILY_SIZE && family[count]) count++;
    if (is_among(word, family, count)) return replaced(o, piece, family[below(o->random, count)]);
  }
  return replaced(o, piece, fill_in(o, "F", piece));
}

// In the third part, which is the schedule.
static Text with_directive(const Outline *o) {
  Piece start = {0};
  int feeds = 0;
  while (feeds < 2 && start.start < o->length) feeds += o->text[start.start++] == '\f';
  start.end = start.start;
  const char *rest = o->text + start.start;
  if (same_text(rest, "auto") || same_text(rest, "reference")) start.end = o->length;
  Piece line = any_of(o, o->lines);
  if (line.start >= start.start && !one_in(o->random, 4)) {
    Piece end = {MAX(line.end - 1, 0), MAX(line.end - 1, 0)};
    return replaced(o, end, fill_in(o, ".D", line));
  }
  const char *stage =
      copy_text(o->c, o->text + line.start, (int)strcspn(o->text + line.start, "(\n"));
  if (strpbrk(stage, " \f")) stage = "out";
  const char *added = fill_in(o, one_in(o->random, 2) ? "D" : "D.D", line);
  return replaced(o, start, format(o->c, "%s%s.%s\n", feeds < 2 ? "\f" : "", stage, added));
}

static Text with_other_seed(const Outline *o) {
  Piece seed = {0, (int)strcspn(o->text, "\f")};
  return replaced(o, seed, format(o->c, "%d", below(o->random, INT32_MAX)));
}

static Text with_line_from(const Outline *o, const Outline *source) {
  Piece line = any_of(o, o->lines);
  if (one_in(o->random, 2)) line.start = line.end;
  return replaced(o, line, text_in(source, any_of(source, source->lines)));
}

static Text mutated(const Outline *o) {
  switch (below(o->random, 16)) {
  case 0: return rephrased(o, o->names, one_in(o->random, 4) ? "Y" : "A");
  case 1: return rephrased(o, o->numbers, "N");
  case 2: return rephrased(o, o->numbers, "S");
  case 3: return rephrased(o, o->operators, "O");
  case 4: return rephrased(o, o->operands, "E");
  case 5:
  case 6:
  case 7:
  case 8: return rephrased(o, o->operands, PICK(o->random, expressions));
  case 9: return with_relative(o);
  case 10: return rephrased(o, o->lines, PICK(o->random, statements));
  case 11: return one_in(o->random, 2) ? with_line_from(o, o) : rephrased(o, o->lines, "");
  case 12:
  case 13: return with_directive(o);
  default: return with_other_seed(o);
  }
}

static size_t hand_over(Compiler *c, Text text, uint8_t *out, size_t most) {
  size_t size = MIN((size_t)text.count, most);
  memcpy(out, text_of(&text), size);
  free_arena(&c->arena);
  return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  Random random = {seed};
  if (one_in(&random, 12)) return LLVMFuzzerMutate(data, size, most);
  Compiler compiler = {.error = NULL};
  Outline outline = outline_of(&compiler, &random, (const char *)data, (int)size);
  return hand_over(&compiler, mutated(&outline), data, most);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t most, unsigned seed) {
  Random random = {seed};
  Compiler compiler = {.error = NULL};
  Outline outline = outline_of(&compiler, &random, (const char *)data, (int)size);
  Outline donor = outline_of(&compiler, &random, (const char *)other, (int)other_size);
  const char *operand = text_in(&donor, any_of(&donor, donor.operands));
  Text text = one_in(&random, 2) ? with_line_from(&outline, &donor)
                                 : replaced(&outline, any_of(&outline, outline.operands), operand);
  return hand_over(&compiler, text, out, most);
}
