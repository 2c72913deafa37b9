"""Ambrotype's types and arithmetic, spelled out as Halide expressions.

Halide leaves signed overflow and out-of-range casts undefined, but can only infer regions through
its own plain operators. So each value carries a span: where that shows an operation to be in range
the plain operator is used, and otherwise the wrapping or saturating form.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import halide as hl
import numpy as np

from syntax import COMPARISONS, Refusal

Literal = bool | int | float
Span = tuple[Any, Any] | None

WIDENS_TO = {"i32": ("i64", "f32", "f64"), "u32": ("i64", "u64", "f64"), "f32": ("f64",)}
NUMBER_TYPES = ("u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64")
AS_IN_HALIDE = ("sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "atan2", "tanh")
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "&": operator.and_, "|": operator.or_, "^": operator.xor, "&&": operator.and_, "||": operator.or_,
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}


@dataclass(frozen=True)
class Number:
    """A typed value. `span` holds every value it can take; a float with a span is never NaN."""

    type: str
    expr: hl.Expr
    span: Span = None

    @property
    def bounds(self) -> tuple[Any, Any]:
        return self.span or limits(self.type)


Scalar = Number | Literal


def bits(type_: str) -> int:
    return int(type_[1:])


def is_float(type_: str) -> bool:
    return type_[0] == "f"


def halide_type(type_: str) -> hl.Type:
    return hl.Bool() if type_ == "bool" else {"u": hl.UInt, "i": hl.Int, "f": hl.Float}[type_[0]](bits(type_))


def numpy_type(type_: str) -> np.dtype:
    return np.dtype(f"<{type_[0]}{bits(type_) // 8}")


def value_type(type_: str) -> str:
    """What an element of this type reads as."""
    return "i32" if type_ != "bool" and bits(type_) < 32 else type_


def limits(type_: str) -> tuple[Any, Any]:
    if type_ == "bool":
        return False, True
    if is_float(type_):
        return -math.inf, math.inf
    info = np.iinfo(numpy_type(type_))
    return int(info.min), int(info.max)


def span_of(type_: str, values: list[Any]) -> Span:
    """The span of these exact results, or None if one of them leaves the type."""
    if is_float(type_):
        with np.errstate(over="ignore"):
            values = [float(numpy_type(type_).type(value)) for value in values]
        return (min(values), max(values)) if all(map(math.isfinite, values)) else None
    low, high = limits(type_)
    return (min(values), max(values)) if low <= min(values) and max(values) <= high else None


def constant(type_: str, value: Literal) -> Number:
    if type_ == "bool":
        return Number(type_, hl.cast(hl.Bool(), hl.Expr(int(value))))
    if type_ == "f32" and math.isfinite(value):
        expr = hl.Expr(float(np.float32(value)))
    elif is_float(type_):
        pattern = constant("u64", struct.unpack("<Q", struct.pack("<d", value))[0]).expr
        expr = hl.cast(halide_type(type_), hl.reinterpret(hl.Float(64), pattern))
    elif -(2**31) <= value < 2**31:
        expr = hl.cast(halide_type(type_), hl.Expr(int(value)))
    else:
        pieces = [hl.u64(hl.Expr(int(value) >> shift & 0xFFFF)) << shift for shift in (0, 16, 32, 48)]
        expr = hl.reinterpret(halide_type(type_), hl.cast(hl.UInt(bits(type_)), reduce(operator.or_, pieces)))
    return Number(type_, expr, span_of(type_, [value]))


def fits(value: Literal, type_: str) -> bool:
    if isinstance(value, bool) or type_ == "bool":
        return isinstance(value, bool) and type_ == "bool"
    return is_float(type_) or (isinstance(value, int) and span_of(type_, [value]) is not None)


def convert(value: Scalar, type_: str) -> Number:
    """An implicit conversion."""
    if isinstance(value, Number):
        if value.type == type_ or type_ in WIDENS_TO.get(value.type, ()):
            return cast(value, type_)
        raise Refusal("type", f"{value.type} does not convert to {type_}")
    if not isinstance(value, (int, float)) or not fits(value, type_):
        raise Refusal("type", f"not a value that fits {type_}")
    return constant(type_, value)


def typed(value: Scalar) -> Number:
    if isinstance(value, Number):
        return value
    return convert(value, "bool" if isinstance(value, bool) else "i32" if isinstance(value, int) else "f32")


def meet(*values: Scalar) -> list[Number]:
    """Brings the operands to the type of one of them."""
    types = {value.type for value in values if isinstance(value, Number)}
    for value in values:
        if not isinstance(value, (Number, int, float)):
            raise Refusal("type", "a tuple or stage where a value is needed")
    types |= {typed(v).type for v in values if not isinstance(v, Number) and not any(fits(v, t) for t in types)}
    for target in types:
        if all(other == target or target in WIDENS_TO.get(other, ()) for other in types):
            return [convert(value, target) for value in values]
    raise Refusal("type", f"cannot mix {sorted(types)}")


def floats(*values: Scalar) -> list[Number]:
    numbers = meet(*values)
    target = "f32" if numbers[0].type in ("i32", "f32") else "f64"
    return [convert(number, target) for number in numbers]


def unsigned(value: Number) -> hl.Expr:
    return hl.reinterpret(hl.UInt(bits(value.type)), value.expr)


def from_bits(type_: str, pattern: hl.Expr) -> Number:
    return Number(type_, hl.reinterpret(halide_type(type_), pattern))


def sort_key(value: Number) -> hl.Expr:
    """Orders as the value does. Halide rewrites a signed `a - b < c` as `a < b + c`, which can overflow."""
    if value.type[0] != "i":
        return value.expr
    return unsigned(value) ^ unsigned(constant(value.type, limits(value.type)[0]))


def from_sort_key(type_: str, key: hl.Expr) -> Number:
    return from_bits(type_, key ^ unsigned(constant(type_, limits(type_)[0]))) if type_[0] == "i" else Number(type_, key)


def is_nan(value: Number) -> hl.Expr:
    return hl.is_nan(value.expr)


def cast(value: Scalar, type_: str) -> Number:
    """A saturating cast that drops the fraction."""
    if not isinstance(value, Number):
        if fits(value, type_):
            return constant(value_type(type_), value)
        value = typed(value) if isinstance(value, bool) else constant("i64" if isinstance(value, int) else "f64", value)
    if value.type == type_:
        return value
    result = value_type(type_)
    target = halide_type(result)
    if value.type == "bool":
        return Number(result, hl.select(value.expr, constant(result, 1).expr, constant(result, 0).expr), (0, 1))
    if is_float(type_):
        return Number(result, hl.cast(target, value.expr), span_of(result, list(value.bounds)))
    low, high = limits(type_)
    least, most = value.bounds
    span = tuple(int(min(high, max(low, end))) for end in (least, most))
    if not is_float(value.type):
        expr = value.expr if least >= low else hl.max(value.expr, constant(value.type, low).expr)
        expr = expr if most <= high else hl.min(expr, constant(value.type, high).expr)
        return Number(result, hl.cast(target, expr), (span[0], span[1]))
    expr = hl.cast(target, value.expr)
    if least < low or most > high:
        expr = hl.select(
            is_nan(value), constant(result, 0).expr,
            value.expr <= constant(value.type, low).expr, constant(result, low).expr,
            value.expr >= constant(value.type, high + 1).expr, constant(result, high).expr,
            expr,
        )
    expr = hl.clamp(expr, constant(result, span[0]).expr, constant(result, span[1]).expr)
    return Number(result, expr, (span[0], span[1]))


def store(value: Scalar, type_: str) -> Number:
    """A store rounds to the nearest even integer, then saturates."""
    number = constant(value_type(type_), value) if isinstance(value, (int, float)) and fits(value, type_) else typed(value)
    if number.type == "bool":
        raise Refusal("type", "a bool cannot be stored")
    return cast(whole("round", number) if is_float(number.type) and not is_float(type_) else number, type_)


def whole(name: str, value: Scalar) -> Number:
    (number,) = floats(value)
    exact = {"floor": math.floor, "ceil": math.ceil, "trunc": math.trunc, "round": round}[name]
    span = number.span and (exact(number.span[0]), exact(number.span[1]))
    return Number(number.type, getattr(hl, name)(number.expr), span)


def fold(op: str, a: Any, b: Any) -> Literal:
    """Arithmetic among literals, in i64 or f64."""
    fractional = isinstance(a, float) or isinstance(b, float)
    if op in ("div", "%") and not fractional:
        remainder = a % abs(b) if b else 0
        result = remainder if op == "%" else (a - remainder) // b if b else 0
    elif op in ("/", "%"):
        with np.errstate(all="ignore"):
            quotient = np.float64(a) / np.float64(b)
        return float(quotient if op == "/" else a - b * np.floor(quotient))
    elif op in ("<<", ">>"):
        result = a << b % 64 if op == "<<" else a >> b % 64
    else:
        result = OPERATORS[op](a, b)
    return result if isinstance(result, (bool, float)) else (result + 2**63) % 2**64 - 2**63


def over_items(function: Callable[..., Any]) -> Callable[..., Any]:
    """Makes a function of values go element by element over tuples."""

    def apply(*values: Any) -> Any:
        sizes = {len(value) for value in values if isinstance(value, tuple)}
        if len(sizes) > 1:
            raise Refusal("type", "the tuples differ in size")
        if not sizes:
            return function(*values)
        return tuple(apply(*(v[k] if isinstance(v, tuple) else v for v in values)) for k in range(sizes.pop()))

    return apply


def binary(op: str, left: Any, right: Any) -> Any:
    if op not in (*COMPARISONS, "&&", "||") and tuple in (type(left), type(right)):
        return over_items(lambda a, b: binary(op, a, b))(left, right)
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return fold(op, left, right)
    a, b = meet(left, right)
    if op == "/" and a.type != "bool":
        a, b = (cast(number, "f32" if a.type in ("i32", "f32") else "f64") for number in (a, b))
    if (op in ("&&", "||")) != (a.type == "bool") and op not in ("==", "!="):
        raise Refusal("type", f"{op} does not take {a.type}")
    if op in COMPARISONS or a.type == "bool":
        test = OPERATORS[op](sort_key(a), sort_key(b))
        if is_float(a.type) and not (a.span and b.span):
            unordered = is_nan(a) | is_nan(b)
            test = unordered | test if op == "!=" else hl.logical_not(unordered) & test
        return Number("bool", test)
    return float_binary(op, a, b) if is_float(a.type) else integer_binary(op, a, b)


def corner_span(op: str, a: Number, b: Number) -> Span:
    if op in ("/", "div") and b.bounds[0] <= 0 <= b.bounds[1]:
        return None
    apply = OPERATORS.get(op, lambda p, q: fold(op, p, q))
    return span_of(a.type, [apply(p, q) for p in a.bounds for q in b.bounds])


def float_binary(op: str, a: Number, b: Number) -> Scalar:
    if op == "%":
        return binary("-", a, binary("*", b, whole("floor", binary("/", a, b))))
    if op not in ("+", "-", "*", "/"):
        raise Refusal("type", f"{op} does not take floats")
    return Number(a.type, OPERATORS[op](a.expr, b.expr), corner_span(op, a, b))


def integer_binary(op: str, a: Number, b: Number) -> Scalar:
    type_ = a.type
    if op in ("+", "-", "*"):
        if span := corner_span(op, a, b):
            return Number(type_, OPERATORS[op](a.expr, b.expr), span)
        return from_bits(type_, OPERATORS[op](unsigned(a), unsigned(b)))
    if op == "div":
        if b.bounds[0] <= -1 <= b.bounds[1]:
            return Number(type_, hl.select(b.expr == -1, typed(unary("-", a)).expr, a.expr / b.expr))
        return Number(type_, a.expr / b.expr, corner_span(op, a, b) if type_ != "u64" else None)
    if op == "%":
        return Number(type_, a.expr % b.expr, (0, max(abs(b.bounds[0]), abs(b.bounds[1]), 1) - 1))
    if op in ("<<", ">>"):
        count = unsigned(b) & (bits(type_) - 1)
        known = b.bounds[0] % bits(type_) if b.bounds[0] == b.bounds[1] else None
        if known is not None and fits(1 << known, type_):
            return binary("*" if op == "<<" else "div", a, 1 << known)
        return from_bits(type_, unsigned(a) << count) if op == "<<" else Number(type_, a.expr >> count)
    masks = [value.bounds[1] for value in (a, b) if op == "&" and value.bounds[0] >= 0]
    return Number(type_, OPERATORS[op](a.expr, b.expr), (0, min(masks)) if masks else None)


def unary(op: str, value: Any) -> Any:
    if op != "!" and isinstance(value, tuple):
        return tuple(unary(op, item) for item in value)
    if op == "-":
        return binary("*", value, -1) if not isinstance(value, Number) or is_float(value.type) else binary("-", 0, value)
    if op == "!":
        return not value if isinstance(value, bool) else Number("bool", hl.logical_not(convert(value, "bool").expr))
    all_ones = limits(value.type)[1] if isinstance(value, Number) and value.type[0] == "u" else -1
    return binary("^", value, all_ones)


def choose(condition: Scalar, then: Scalar, otherwise: Scalar) -> Number:
    a, b = meet(then, otherwise)
    span = a.span and b.span and span_of(a.type, [*a.span, *b.span])
    return Number(a.type, hl.select(convert(condition, "bool").expr, a.expr, b.expr), span)


def extreme(name: str, left: Scalar, right: Scalar) -> Scalar:
    pick = min if name == "min" else max
    if not isinstance(left, Number) and not isinstance(right, Number):
        return pick(left, right)
    a, b = meet(left, right)
    span = span_of(a.type, [pick(p, q) for p, q in zip(a.bounds, b.bounds)])
    if not is_float(a.type):
        return Number(a.type, getattr(hl, name)(a.expr, b.expr), span)
    return Number(a.type, hl.select(b.expr < a.expr if name == "min" else a.expr < b.expr, b.expr, a.expr), span)


def clamp(value: Scalar, low: Scalar, high: Scalar) -> Scalar:
    result = extreme("min", high, extreme("max", low, value))
    if isinstance(result, Number) and is_float(result.type):
        least, most = convert(low, result.type).bounds, convert(high, result.type).bounds
        return Number(result.type, result.expr, span_of(result.type, [*least, *most]))
    return result


def mux(index: Scalar, *options: Scalar) -> Number:
    *others, result = meet(*options)
    for position, option in enumerate(others):
        result = choose(binary("==", index, position), option, result)
    return result


def absolute(value: Scalar) -> Scalar:
    if not isinstance(value, Number):
        return abs(value)
    low, high = value.bounds
    span = span_of(value.type, [0, abs(low), abs(high)])
    if is_float(value.type):
        return Number(value.type, hl.abs(value.expr), span)
    if span and low < 0:  # Halide 14 infers too small a region through its own `abs`.
        return Number(value.type, hl.max(hl.max(value.expr, -value.expr), 0), span)
    return from_bits(value.type, hl.abs(value.expr))


def absolute_difference(left: Scalar, right: Scalar) -> Scalar:
    a, b = meet(left, right)
    if is_float(a.type) or corner_span("-", a, b):
        return absolute(binary("-", a, b))
    return from_bits(a.type, hl.absd(sort_key(a), sort_key(b)))


def bit_count(count: Callable[[hl.Expr], hl.Expr]) -> Callable[[Scalar], Number]:
    def apply(value: Scalar) -> Number:
        number = typed(value)
        return Number(number.type, hl.cast(halide_type(number.type), count(unsigned(number))), (0, bits(number.type)))

    return apply


def in_f64(function: Callable[..., hl.Expr]) -> Callable[..., Number]:
    """Computes in f64 and rounds once to the arguments' type."""

    def apply(*values: Scalar) -> Number:
        numbers = floats(*values)
        return cast(Number("f64", function(*(cast(number, "f64").expr for number in numbers))), numbers[0].type)

    return apply


def cube_root(value: hl.Expr) -> hl.Expr:
    root = hl.pow(hl.abs(value), constant("f64", 1 / 3).expr)
    return hl.select(value < 0, root * -1, root)


def power(base: hl.Expr, exponent: hl.Expr) -> hl.Expr:
    """JavaScript gives NaN for 1 and -1 to a power that is not finite, where C gives 1."""
    undefined = hl.logical_not(hl.is_finite(exponent) | hl.is_nan(base)) & (hl.abs(base) == 1)
    return hl.select(undefined, constant("f64", math.nan).expr, hl.pow(base, exponent))


def hypotenuse(a: hl.Expr, b: hl.Expr) -> hl.Expr:
    """In JavaScript an infinite side outranks a NaN."""
    return hl.select(hl.is_inf(a) | hl.is_inf(b), constant("f64", math.inf).expr, hl.hypot(a, b))


def reinterpret(type_: str, value: Scalar) -> Number:
    number = typed(value)
    if number.type not in ("i32", "u32", "f32"):
        raise Refusal("type", f"as_{type_} takes 32 bits")
    return from_bits(type_, number.expr)


def dot(left: Any, right: Any) -> Scalar:
    products = binary("*", left, right)
    return reduce(lambda a, b: binary("+", a, b), products if isinstance(products, tuple) else [products])


def length(vector: tuple[Scalar, ...]) -> Number:
    numbers = tuple(floats(*vector))
    return in_f64(hl.sqrt)(dot(numbers, numbers))


def smoothstep(low: Scalar, high: Scalar, value: Scalar) -> Scalar:
    t = clamp(binary("/", binary("-", value, low), binary("-", high, low)), 0, 1)
    return binary("*", binary("*", t, t), binary("-", 3, binary("*", 2, t)))


OF_NUMBERS: dict[str, Callable[..., Scalar]] = {
    **{t: (lambda v, t=t: cast(v, t)) for t in NUMBER_TYPES},
    **{f"as_{t}": (lambda v, t=t: reinterpret(t, v)) for t in ("i32", "u32", "f32")},
    **{n: (lambda v, n=n: whole(n, v)) for n in ("floor", "ceil", "trunc", "round")},
    **{n: (lambda *vs, n=n: reduce(lambda a, b: extreme(n, a, b), vs)) for n in ("min", "max")},
    **{n: in_f64(getattr(hl, n)) for n in AS_IN_HALIDE},
    **{f"fast_{n}": in_f64(getattr(hl, n)) for n in ("exp", "log", "pow")},
    "pow": in_f64(power),
    "hypot": in_f64(hypotenuse),
    "cbrt": in_f64(cube_root),
    "clamp": clamp,
    "mux": mux,
    "sign": lambda v: choose(binary("<", v, 0), -1, choose(binary(">", v, 0), 1, v)),
    "smoothstep": smoothstep,
    "exp2": in_f64(lambda v: hl.pow(constant("f64", 2).expr, v)),
    "log2": in_f64(lambda v: hl.log(v) / constant("f64", math.log(2)).expr),
    "abs": absolute,
    "absd": absolute_difference,
    "fract": lambda v: binary("-", floats(v)[0], whole("floor", v)),
    "lerp": lambda a, b, t: binary("+", a, binary("*", binary("-", b, a), t)),
    "is_nan": lambda v: Number("bool", is_nan(floats(v)[0])),
    "popcount": bit_count(hl.popcount),
    "leading_zeros": bit_count(hl.count_leading_zeros),
    "trailing_zeros": bit_count(hl.count_trailing_zeros),
}
BUILTINS = {**{name: over_items(function) for name, function in OF_NUMBERS.items()}, "dot": dot, "length": length}
