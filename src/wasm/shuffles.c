// Gathers bytes from vectors into one, with the shuffles that engines turn into one instruction.
//
// V8 makes an irregular `shuffle` build its mask on every use, so those become swizzles.
#include "wasm/select.h"

enum { OUT_OF_RANGE = 0x80, HALF = VECTOR_BYTES / 2 };

typedef struct {
  Value *sources[VECTOR_BYTES];
  int count;
  bool has_zeros;
} Sources;

static Sources sources_of(const BytePick *picks) {
  Sources found = {.count = 0};
  for (int i = 0; i < VECTOR_BYTES; i++) {
    found.has_zeros |= picks[i].index == ZERO_BYTE;
    int k = 0;
    while (k < found.count && found.sources[k] != picks[i].source) k++;
    if (k == found.count && picks[i].source) found.sources[found.count++] = picks[i].source;
  }
  return found;
}

static Value *shuffle(Code *code, Value *a, Value *b, const uint8_t *pattern) {
  Operation operation = {I8X16_SHUFFLE, WASM_V128, .args = {a, b}};
  memcpy(operation.bytes, pattern, VECTOR_BYTES);
  return make_value(code, operation, NULL);
}

static bool matches(const BytePick *picks, const Value *a, const Value *b, const uint8_t *pattern) {
  for (int i = 0; i < VECTOR_BYTES; i++) {
    if (picks[i].index == ANY_BYTE) continue;
    if (picks[i].source != (pattern[i] < VECTOR_BYTES ? a : b)) return false;
    if (picks[i].index != pattern[i] % VECTOR_BYTES) return false;
  }
  return true;
}

// Elements of `size` bytes from one half of each vector, in turn.
static void zip_pattern(uint8_t *pattern, int size, int half) {
  for (int i = 0; i < VECTOR_BYTES; i++) {
    int element = i / size;
    pattern[i] =
        (uint8_t)(element % 2 * VECTOR_BYTES + half * HALF + element / 2 * size + i % size);
  }
}

// Whole 32-bit lanes. Gives false unless one instruction does it: they come from one vector, or the
// first two from `a` and the last two from `b`, or all stay where they are.
static bool word_pattern(uint8_t *pattern, const BytePick *picks, const Value *a, const Value *b) {
  bool are_halves = true;
  bool are_in_place = true;
  for (int i = 0; i < VECTOR_BYTES; i++)
    pattern[i] = (uint8_t)(i + (i >= HALF && a != b ? VECTOR_BYTES : 0));
  for (int i = 0; i < VECTOR_BYTES; i++) {
    if (!picks[i].source) continue;
    int first = picks[i].index / 4 * 4 + (picks[i].source == a ? 0 : VECTOR_BYTES);
    for (int k = 0; k < 4; k++) pattern[i / 4 * 4 + k] = (uint8_t)(first + k);
    are_halves &= picks[i].source == (i < HALF ? a : b);
    are_in_place &= picks[i].index == i;
  }
  return are_halves || are_in_place;
}

static Value *regular_shuffle(Code *code, const BytePick *picks, Value *a, Value *b) {
  uint8_t pattern[VECTOR_BYTES];
  for (int order = 0; order < 2; order++) {
    Value *first = order ? b : a;
    Value *second = order ? a : b;
    for (int variant = 0; variant < 8 && (a != b || variant < 4); variant++) {
      zip_pattern(pattern, 1 << variant / 2, variant % 2);
      if (matches(picks, first, second, pattern)) return shuffle(code, first, second, pattern);
    }
    for (int i = 0; i < VECTOR_BYTES; i++) pattern[i] = (uint8_t)(picks[0].index + i);
    if (a != b && picks[0].index > 0 && matches(picks, first, second, pattern))
      return shuffle(code, first, second, pattern);
    if (word_pattern(pattern, picks, first, second) && matches(picks, first, second, pattern))
      return shuffle(code, first, second, pattern);
  }
  return NULL;
}

// Whether it takes the top bytes of each lane of `size` bytes, moved down by `by`.
static bool is_shift(const BytePick *picks, int size, int by) {
  for (int i = 0; i < VECTOR_BYTES; i++) {
    int wanted = i % size + by < size ? i + by : ZERO_BYTE;
    if (picks[i].index != wanted && picks[i].index != ANY_BYTE) return false;
  }
  return true;
}

// The bytes of one source where they belong, and zeros elsewhere.
static Value *isolate(Code *code, const BytePick *picks, Value *source) {
  uint8_t mask[VECTOR_BYTES];
  bool is_in_place = true;
  for (int i = 0; i < VECTOR_BYTES; i++)
    is_in_place &= picks[i].source != source || picks[i].index == i;
  for (int i = 0; i < VECTOR_BYTES; i++) {
    bool is_picked = picks[i].source == source;
    mask[i] = is_picked ? (uint8_t)picks[i].index : OUT_OF_RANGE;
    if (is_in_place) mask[i] = is_picked ? UINT8_MAX : 0;
  }
  return vector_op2(code, is_in_place ? V128_AND : I8X16_SWIZZLE, source,
                    vector_constant(code, mask));
}

static Value *from_one_source(Code *code, const BytePick *picks, Value *source, bool has_zeros) {
  if (is_shift(picks, 1, 0)) return source;
  for (int size = 2; size <= 4; size *= 2) {
    for (int by = 1; by < size; by++) {
      if (is_shift(picks, size, by))
        return vector_op2(code, for_lanes(LANES_SHR_U, 8 * size), source,
                          constant(code, WASM_I32, INT64_C(8) * by));
    }
  }
  Value *regular = has_zeros ? NULL : regular_shuffle(code, picks, source, source);
  return regular ? regular : isolate(code, picks, source);
}

// The largest element size that no pick cuts through.
static int element_size(const BytePick *picks) {
  int size = HALF;
  for (int i = 0; i < VECTOR_BYTES; i++) {
    while (picks[i].source &&
           (picks[i].index % size != i % size || picks[i - i % size].source != picks[i].source ||
            picks[i - i % size].index != picks[i].index - i % size))
      size /= 2;
  }
  return size;
}

// Zips two sources into one, if all that is picked from them lies in the same half.
static bool merge_pair(Code *code, BytePick *picks, Value *a, Value *b, int size) {
  int halves = 0;
  for (int i = 0; i < VECTOR_BYTES; i++) {
    if (picks[i].source == a || picks[i].source == b) halves |= 1 << picks[i].index / HALF;
  }
  if (halves == 3) return false;
  uint8_t pattern[VECTOR_BYTES];
  zip_pattern(pattern, size, halves / 2);
  Value *zipped = shuffle(code, a, b, pattern);
  for (int i = 0; i < VECTOR_BYTES; i++) {
    if (picks[i].source != a && picks[i].source != b) continue;
    int at = picks[i].index % HALF;
    picks[i] = (BytePick){zipped, (at / size * 2 + (picks[i].source == b)) * size + at % size};
  }
  return true;
}

// Brings the two 32-bit lanes of a half into one vector, if they come from two.
static bool merge_half(Code *code, BytePick *half) {
  BytePick *second = &half[HALF / 2];
  if (!half->source || !second->source || half->source == second->source) return false;
  BytePick both[VECTOR_BYTES];
  for (int i = 0; i < VECTOR_BYTES; i++) both[i] = half[i / HALF * 4 + i % 4];
  Value *merged = regular_shuffle(code, both, half->source, second->source);
  for (int i = 0; i < HALF; i++) half[i] = (BytePick){merged, i / 4 * HALF + i % 4};
  return true;
}

static bool has_whole_words(const BytePick *picks) {
  for (int i = 0; i < VECTOR_BYTES; i++) {
    if (!picks[i].source) return false;
  }
  return element_size(picks) >= 4;
}

static Value *from_sources(Code *code, const BytePick *picks) {
  Sources found = sources_of(picks);
  if (found.count == 0) return repeated_constant(code, 8, 0);
  if (found.count == 1) return from_one_source(code, picks, found.sources[0], found.has_zeros);
  if (found.count == 2 && !found.has_zeros) {
    Value *regular = regular_shuffle(code, picks, found.sources[0], found.sources[1]);
    if (regular) return regular;
  }
  BytePick merged[VECTOR_BYTES];
  memcpy(merged, picks, sizeof merged);
  int size = element_size(picks);
  bool has_merged = false;
  for (int k = 0; k + 1 < found.count; k += 2)
    has_merged |= merge_pair(code, merged, found.sources[k], found.sources[k + 1], size);
  for (int first = 0; first < VECTOR_BYTES && !has_merged && has_whole_words(picks); first += HALF)
    has_merged = merge_half(code, &merged[first]);
  if (has_merged) return from_sources(code, merged);

  Value *all = isolate(code, picks, found.sources[0]);
  for (int k = 1; k < found.count; k++)
    all = vector_op2(code, V128_OR, all, isolate(code, picks, found.sources[k]));
  return all;
}

// A shuffle of shuffles takes its bytes from where they began, if that means fewer sources.
Value *shuffle_bytes(Code *code, const BytePick picks[VECTOR_BYTES]) {
  BytePick *traced = NEW_ARRAY(code->c, BytePick, VECTOR_BYTES);
  for (int i = 0; i < VECTOR_BYTES; i++) {
    const BytePick *origin = picks[i].source ? picks[i].source->picks : NULL;
    traced[i] =
        origin && origin[picks[i].index].index != ANY_BYTE ? origin[picks[i].index] : picks[i];
  }
  int count = sources_of(picks).count;
  int traced_count = sources_of(traced).count;
  if (traced_count >= count && traced_count != 1)
    memcpy(traced, picks, VECTOR_BYTES * sizeof(BytePick));
  int values_before = code->value_count;
  Value *result = from_sources(code, traced);
  if (result->id > values_before) result->picks = traced;
  return result;
}
