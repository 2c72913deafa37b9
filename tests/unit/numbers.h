// Values of any type, held exactly, and samples of a range that favour its edges.
#ifndef TESTS_NUMBERS_H
#define TESTS_NUMBERS_H

#include <float.h>
#include <math.h>

#include "check.h"
#include "ir/types.h"

// The arena aligns to 8 bytes.
typedef __int128 Whole __attribute__((aligned(8)));

typedef struct {
  Type type;
  Whole whole; // of an integer or a bool
  double real; // of a float
} Number;

static inline Whole lowest_of(Type type) {
  return is_signed(type) ? -((Whole)1 << (type_bits(type) - 1)) : 0;
}

static inline Whole highest_of(Type type) {
  return type == TYPE_BOOL ? 1 : lowest_of(type) + ((Whole)1 << type_bits(type)) - 1;
}

static inline Whole modulo(Whole a, Whole positive) {
  Whole rest = a % positive;
  return rest < 0 ? rest + positive : rest;
}

// Wraps.
static inline Number whole_number(Type type, Whole value) {
  Whole lowest = lowest_of(type);
  return (Number){type, .whole = lowest + ((value - lowest) & (highest_of(type) - lowest))};
}

// Rounds.
static inline Number real_number(Type type, double value) {
  return (Number){type, .real = type == TYPE_F32 ? (float)value : value};
}

static inline Whole saturated(Type type, double value) {
  if (isnan(value)) return 0;
  if (value >= (double)highest_of(type)) return highest_of(type);
  return value <= (double)lowest_of(type) ? lowest_of(type) : (Whole)value;
}

// Exact, as a double is not for 64-bit integers.
static inline long double size_of(Number n) {
  return is_float(n.type) ? (long double)n.real : (long double)n.whole;
}

static inline bool is_nan(Number n) {
  return is_float(n.type) && isnan(n.real);
}

static inline bool is_negative_zero(Number n) {
  return is_float(n.type) && n.real == 0 && signbit(n.real);
}

// Any NaN equals any other.
static inline bool same_number(Number a, Number b) {
  if (a.type != b.type || is_negative_zero(a) != is_negative_zero(b)) return false;
  return (is_nan(a) && is_nan(b)) || (a.whole == b.whole && a.real == b.real);
}

static inline bool range_holds(Range range, Number n) {
  if (is_nan(n)) return range.nan;
  if (is_negative_zero(n) && !range.negative_zero) return false;
  return range.lo <= size_of(n) && size_of(n) <= range.hi;
}

static inline const char *number_text(Compiler *c, Number n) {
  return format(c, "%.21Lg (%s)", size_of(n), type_name(n.type));
}

static inline const char *range_text(Compiler *c, Range range) {
  return format(c, "[%.17g, %.17g]%s%s", range.lo, range.hi, range.nan ? " or NaN" : "",
                range.negative_zero ? " or -0" : "");
}

// Next to a power of two where some type or some rounding gives out.
static inline Whole edge_integer(Random *random) {
  static const int powers[] = {0, 0, 1, 2, 5, 7, 8, 15, 16, 24, 30, 31, 32, 52, 53, 62, 63, 64};
  Whole size = ((Whole)1 << PICK(random, powers)) + below(random, 3) - 1;
  return one_in(random, 3) ? -size : size;
}

static inline double edge_float(Random *random) {
  static const double sizes[] = {0,        0,       0,   0.5,    1,       1,       1.5,   2.5,
                                 255.5,    0.1,     0.3, 1e-42,  FLT_MIN, FLT_MAX, 1e300, 5e-324,
                                 INFINITY, DBL_MAX, NAN, 0x1p-9, 0x1p127, INFINITY};
  if (one_in(random, 4)) return (double)edge_integer(random);
  double size = PICK(random, sizes);
  return one_in(random, 2) ? -size : size;
}

static inline Number any_in_range(Random *random, Type type, Range range) {
  int end = below(random, 6);
  if (is_float(type)) {
    double lo = MAX(range.lo, -1000);
    double span = MIN(range.hi, 1000) - lo;
    Number inside = real_number(type, lo + span * below(random, 4096) / 4096);
    if (end > 1 && range_holds(range, inside)) return inside;
    return real_number(type, end % 2 ? range.hi : range.lo);
  }
  Whole lo = saturated(type, range.lo);
  Whole hi = saturated(type, range.hi);
  Whole step = modulo(end < 4 ? below(random, 4) / 3 : (Whole)next_word(random), hi - lo + 1);
  return whole_number(type, end % 2 ? hi - step : lo + step);
}

static inline Number sample_range(Random *random, Type type, Range range) {
  for (int tries = below(random, 4); tries > 0; tries--) {
    Number edge = is_float(type) ? real_number(type, edge_float(random))
                                 : whole_number(type, edge_integer(random));
    if (range_holds(range, edge)) return edge;
  }
  return any_in_range(random, type, range);
}

#endif
