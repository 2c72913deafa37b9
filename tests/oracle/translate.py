"""Builds the Halide pipeline for one program at one set of arguments, and runs it."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import arithmetic as ar
import halide as hl
import numpy as np
from arithmetic import Literal, Number, Scalar, Span

from syntax import Domain, Node, Range, Refusal

# Without AVX2 there is no fused multiply-add for LLVM to reach for.
TARGET = hl.Target("x86-64-linux-sse41-strict_float-jit")
# Arithmetic on a stage's variables is only translated correctly for coordinates within this span.
COORDINATES = (-(2**20), 2**20)
# A case that asks for more must have settled by then.
MOST_TURNS = 24
BOUNDARIES = ("repeat_edge", "repeat_image", "mirror_image", "mirror_interior", "constant_exterior")
REDUCTIONS = ("sum", "product", "minimum", "maximum", "argmin", "argmax")


@dataclass(eq=False)
class Stage:
    func: hl.Func
    variables: list[str]
    types: list[str]
    spans: list[Span]
    saturates: bool = False
    extents: list[int] | None = None
    is_defined_here: bool = False
    is_read: bool = False
    holds_bits: bool = False

    def read(self, indices: list[Scalar]) -> Any:
        if len(indices) != len(self.variables):
            raise Refusal("type", f"{len(self.variables)} indices are needed")
        site = self.func[[ar.convert(index, "i32").expr for index in indices]]
        exprs = [site[k] for k in range(len(self.types))] if len(self.types) > 1 else [site]
        if self.holds_bits:
            exprs = [ar.from_bits(t, expr).expr if ar.is_float(t) else expr for t, expr in zip(self.types, exprs)]
        values = [
            Number(ar.value_type(t), hl.cast(ar.halide_type(ar.value_type(t)), expr), span or narrow_span(t))
            for t, expr, span in zip(self.types, exprs, self.spans)
        ]
        return tuple(values) if len(values) > 1 else values[0]

    def write(self, site: list[Any], values: list[Number]) -> None:
        exprs = [hl.cast(ar.halide_type(t), value.expr) for t, value in zip(self.types, values)]
        if self.holds_bits:
            exprs = [ar.unsigned(Number(t, expr)) if ar.is_float(t) else expr for t, expr in zip(self.types, exprs)]
            if self.func.defined():
                exprs = tied_together(exprs, [self.func[site][k] for k in range(len(exprs))])
        self.func[site] = hl.Tuple(exprs) if len(exprs) > 1 else exprs[0]

    def hold_bits(self) -> None:
        """Keeps a tuple's floats as integers from here on, which `tied_together` needs."""
        site = [hl.Var(v) for v in self.variables]
        first = self.read([Number("i32", hl.Expr(v), COORDINATES) for v in site])
        self.func, self.holds_bits = hl.Func(), True
        self.write(site, list(first))


@dataclass
class Scope:
    """A loop's scope (`holds_names` false) keeps only its variable, and passes new names outwards."""

    parent: Scope | None
    names: dict[str, Any] = field(default_factory=dict)
    holds_names: bool = True

    @property
    def home(self) -> Scope:
        return self if self.holds_names or self.parent is None else self.parent.home

    def find(self, name: str) -> Any:
        if name in self.names:
            return self.names[name]
        return self.parent.find(name) if self.parent else None

    def bind(self, name: str, value: Any) -> None:
        if name in self.home.names:
            raise Refusal("name", f"{name} is already defined")
        self.home.names[name] = value


@dataclass(frozen=True)
class Macro:
    arguments: list[str]
    body: Node
    scope: Scope


def narrow_span(type_: str) -> Span:
    return ar.limits(type_) if ar.value_type(type_) != type_ else None


def elements(value: Any) -> list[Any]:
    return list(value) if isinstance(value, tuple) else [value]


def realize(func: hl.Func, type_: str, shape: list[int]) -> np.ndarray:
    if 0 in shape:
        return np.zeros(shape, ar.numpy_type(type_))
    buffer = hl.Buffer(ar.halide_type(type_), shape or [1])
    variables = [hl.Var(f"d{k}") for k in range(buffer.dimensions())]
    copy = hl.Func()
    copy[variables] = func[variables[: len(shape)]]
    try:
        copy.realize(buffer, TARGET)
    except RuntimeError as error:
        if any(words in str(error) for words in ("is accessed at", "unbounded")):
            raise Refusal("bounds", str(error)) from error
        raise
    return np.array(buffer).reshape(shape)


def with_marked_exterior(func: hl.Func, type_: str, shape: tuple[int, ...]) -> hl.Func:
    mark = hl.cast(ar.halide_type(type_), hl.Expr(113))
    if 0 not in shape:
        return hl.BoundaryConditions.constant_exterior(func, mark, [hl.Range(0, extent) for extent in shape])
    marked = hl.Func()
    marked[func.args()] = mark
    return marked


def known(value: Scalar, type_: str) -> Any:
    """The value of an expression over consts, params and extents."""
    number = ar.cast(ar.convert(value, type_), "i32" if type_ == "bool" else type_)
    if number.span and number.span[0] == number.span[1]:
        return number.span[0]
    func = hl.Func()
    func[[]] = number.expr
    return realize(func, number.type, []).item()


class Translator:
    """Walks the tree: `on_<kind>` handles a node of that kind."""

    def __init__(self, inputs: dict[str, np.ndarray], params: dict[str, Literal], constants: dict[str, Literal]) -> None:
        self.inputs, self.params, self.constants = dict(inputs), dict(params), dict(constants)
        self.top = Scope(Scope(None, {"pi": math.pi, **ar.BUILTINS, **{n: partial(self.boundary, n) for n in BOUNDARIES}}))
        self.top.parent.names["iterate"] = self.iterate
        self.outputs: dict[str, tuple[str, list[int]]] = {}
        self.stages: list[Stage] = []
        self.being_defined: Stage | None = None
        self.refusals: list[Refusal] = []
        # Halide counts every arm as read, so a case that guards its reads gives its inputs a marked exterior.
        self.is_guarded = False

    def translate(self, program: list[Node]) -> None:
        self.visit_all(program, self.top)
        for name in self.outputs:
            if not isinstance(self.top.find(name), Stage):
                raise Refusal("name", f"no stage defines the output {name}")
        for name in (*self.inputs, *self.params, *self.constants):
            self.refusals.append(Refusal("argument", f"the program has no {name}"))

    def schedule(self) -> None:
        for stage in self.stages:
            stage.func.compute_root()

    def run(self) -> dict[str, np.ndarray]:
        if self.refusals:
            raise self.refusals[0]
        self.schedule()
        return {name: realize(self.top.find(name).func, *declared) for name, declared in self.outputs.items()}

    def visit(self, node: Node, scope: Scope) -> Any:
        try:
            return getattr(self, f"on_{node.kind}")(scope, *node.parts)
        except Refusal as refusal:
            refusal.line = refusal.line or node.line
            raise

    def visit_all(self, nodes: list[Node], scope: Scope) -> list[Any]:
        return [self.visit(node, scope) for node in nodes]

    def name_of(self, node: Node, scope: Scope) -> str:
        """`a` or, for one of a family, `a[2]`."""
        if node.kind == "index":
            return f"{self.name_of(node.parts[0], scope)}[{self.visit(node.parts[1], scope)}]"
        return node.parts[0] if node.kind == "name" else ""

    def ends(self, range_: Range, scope: Scope) -> range:
        start, end = (known(self.visit(node, scope), "i32") for node in (range_.start, range_.end))
        return range(start, end + range_.inclusive)

    # Declarations

    def on_input(self, scope: Scope, name: str, type_: str, extents: list[Node]) -> None:
        array = self.inputs.pop(name, None)
        if array is None or array.dtype != ar.numpy_type(type_) or array.ndim != len(extents):
            self.refusals.append(Refusal("argument", f"{name} must be a buffer of {type_} in {len(extents)} dimensions"))
            array = np.zeros([1] * len(extents), ar.numpy_type(type_))
        for node, extent in zip(extents, array.shape):
            if node.kind == "name" and node.parts[0] not in scope.names:
                scope.bind(node.parts[0], ar.constant("i32", extent))
            elif known(self.visit(node, scope), "i32") != extent:
                self.refusals.append(Refusal("argument", f"{name} has the wrong extents"))
        scope.bind(name, self.stage_over(array, type_))

    def stage_over(self, array: np.ndarray, type_: str) -> Stage:
        buffer = hl.Buffer(ar.halide_type(type_), list(array.shape))
        if array.size:
            np.array(buffer, copy=False)[...] = array
        image = hl.ImageParam(ar.halide_type(type_), array.ndim)
        image.set(buffer)
        stage = Stage(hl.Func(), ["x", "y", "c", "d3", "d4", "d5"][: array.ndim], [type_], [None], extents=list(array.shape))
        variables = [hl.Var(variable) for variable in stage.variables]
        stage.func[variables] = image[variables]
        if self.is_guarded:
            stage.func = with_marked_exterior(stage.func, type_, array.shape)
        return stage

    def on_output(self, scope: Scope, name: str, type_: str, extents: list[Node]) -> None:
        self.outputs[name] = (type_, [max(0, known(extent, "i32")) for extent in self.visit_all(extents, scope)])

    def on_param(self, scope: Scope, name: str, type_: str, default: Node | None, allowed: Range | None) -> None:
        value = self.params.pop(name, default and self.visit(default, scope))
        if value is None:
            self.refusals.append(Refusal("argument", f"{name} has no value"))
            value = 0
        if allowed:
            low, high = self.visit_all([allowed.start, allowed.end], scope)
            if not (low <= value <= high if allowed.inclusive else low <= value < high):
                self.refusals.append(Refusal("argument", f"{name} is outside its range"))
        scope.bind(name, ar.constant(ar.value_type(type_), value))

    def on_const(self, scope: Scope, target: Node, value: Node) -> None:
        name, result = self.name_of(target, scope), self.visit(value, scope)
        scope.bind(name, self.constants.pop(name, result) if scope.home is self.top else result)

    def on_let(self, scope: Scope, target: Node, value: Node) -> None:
        result = self.visit(value, scope)
        pairs = zip(target.parts[0], result, strict=True) if target.kind == "tuple" else [(target, result)]
        for node, part in pairs:
            scope.bind(self.name_of(node, scope), part)

    def on_def(self, scope: Scope, name: str, arguments: list[str], body: Node) -> None:
        scope.bind(name, Macro(arguments, body, scope))

    def on_for(self, scope: Scope, name: str, range_: Range, body: list[Node]) -> None:
        for value in self.ends(range_, scope):
            self.visit_all(body, Scope(scope, {name: value}, holds_names=False))

    def on_if(self, scope: Scope, condition: Node, then: list[Node], otherwise: list[Node]) -> None:
        truth = self.visit(condition, scope)
        if not isinstance(truth, bool):
            raise Refusal("type", "an if statement needs a const condition")
        self.visit_all(then if truth else otherwise, scope)

    def on_require(self, scope: Scope, condition: Node, message: str) -> None:
        if not known(self.visit(condition, scope), "bool"):
            self.refusals.append(Refusal("require", message))

    def on_schedule(self, scope: Scope, body: list[Node]) -> None:
        """A schedule cannot change a result, so it is skipped."""

    # Stages

    def on_define(self, scope: Scope, target: Node, arguments: list[Node], declared: str | None,
                  operator: str, body: Node, domain: Domain | None) -> None:
        name = self.name_of(target, scope)
        existing = scope.home.names.get(name)
        if isinstance(existing, Stage) and existing.is_defined_here:
            self.update(existing, scope, arguments, operator, body, domain)
            return
        if operator != "=" or domain or any(node.kind != "name" for node in arguments):
            raise Refusal("name", f"{name} has no first definition")
        if scope.home is self.top and name in self.outputs:
            declared = self.outputs[name][0]
        variables = [node.parts[0] for node in arguments]
        inner = Scope(scope, {v: Number("i32", hl.Expr(hl.Var(v)), COORDINATES) for v in variables})
        values = [ar.store(v, declared) if declared else ar.typed(v) for v in elements(self.visit(body, inner))]
        types = [declared or value.type for value in values]
        stage = Stage(hl.Func(), variables, types, [value.span for value in values], bool(declared), is_defined_here=True)
        stage.write([hl.Var(v) for v in variables], values)
        self.stages.append(stage)
        scope.bind(name, stage)

    def update(self, stage: Stage, scope: Scope, arguments: list[Node], operator: str, body: Node,
               domain: Domain | None) -> None:
        if stage.is_read:
            raise Refusal("name", "an update comes after another stage has read this one")
        stage.spans = [None] * len(stage.types)
        if len(stage.types) > 1 and not stage.holds_bits:
            stage.hold_bits()
        self.being_defined = stage
        pure = [v for v, node in zip(stage.variables, arguments) if node.kind == "name" and node.parts[0] == v]
        inner = Scope(scope, {v: Number("i32", hl.Expr(hl.Var(v)), COORDINATES) for v in pure})
        if domain and domain.goes_on:
            self.update_while(stage, inner, partial(self.stores, stage, arguments, operator, body), domain)
            self.being_defined = None
            return
        points, count, inner = self.points(domain, inner) if domain else (None, 1, inner)
        indices, values = self.stores(stage, arguments, operator, body, inner)
        if domain:
            values[0] = Number(values[0].type, over(points, values[0].expr))
            if domain.condition:
                points.where(ar.convert(self.visit(domain.condition, inner), "bool").expr)
        if count:
            stage.write([ar.convert(index, "i32").expr for index in indices], values)
        self.being_defined = None

    def update_while(self, stage: Stage, scope: Scope, stores: Any, domain: Domain) -> None:
        """Halide has no such loop, so each step is a Func of its own, beside one that says where it is taken."""
        pure, site = [hl.Var(name) for name in scope.names], [hl.Var(name) for name in stage.variables]
        going: Scalar = True
        for point in itertools.product(*(self.ends(range_, scope) for _, range_ in reversed(domain.ranges))):
            inner = Scope(scope, {name: ar.constant("i32", at) for (name, _), at in zip(domain.ranges, reversed(point))})
            still = hl.Func()
            still[pure] = ar.typed(ar.binary("&&", going, self.visit(domain.goes_on, inner))).expr
            still.compute_root()
            going = Number("bool", hl.cast(hl.Bool(), still[pure]))
            taken = ar.binary("&&", going, self.visit(domain.condition, inner)) if domain.condition else going
            indices, values = stores(inner)
            values = [ar.choose(taken, new, old) for new, old in zip(values, elements(stage.read(indices)))]
            before = replace(stage)
            before.func.compute_root()
            stage.func = hl.Func()
            stage.write(site, elements(before.read([Number("i32", hl.Expr(v), COORDINATES) for v in site])))
            stage.write([ar.convert(index, "i32").expr for index in indices], values)

    def stores(self, stage: Stage, arguments: list[Node], operator: str, body: Node, inner: Scope) -> tuple[Any, Any]:
        """The indices and the values of one step of an update."""
        indices = self.visit_all(arguments, inner)
        value = self.visit(body, inner)
        values = elements(value if operator == "=" else ar.binary(operator[0], stage.read(indices), value))
        if len(values) != len(stage.types):
            raise Refusal("type", "the first definition fixes the tuple's size")
        return indices, [(ar.store if stage.saturates else ar.convert)(v, t) for v, t in zip(values, stage.types)]

    def points(self, domain: Domain, scope: Scope) -> tuple[hl.RDom, int, Scope]:
        """The domain, how many points it has, and the scope of its variables."""
        ranges = [self.ends(range_, scope) for _, range_ in domain.ranges]
        points = hl.RDom([hl.Range(r.start, len(r)) for r in ranges])
        variables = {
            name: Number("i32", hl.Expr(points[k]), (r.start, max(r.start, r.stop - 1)))
            for k, ((name, _), r) in enumerate(zip(domain.ranges, ranges))
        }
        return points, math.prod(map(len, ranges)), Scope(scope, variables)

    def boundary(self, kind: str, source: Stage, *arguments: Scalar) -> Stage:
        fill, given = (arguments[:1], arguments[1:]) if kind == "constant_exterior" else ((), arguments)
        extents = [known(extent, "i32") for extent in given] or source.extents
        if extents is None:
            raise Refusal("type", f"{kind} of a stage needs its extents")
        source.is_read = True
        variables = ["x", "y", "c", "d3", "d4", "d5"][: len(source.variables)]
        site = [hl.Var(variable) for variable in variables]
        inside = elements(source.read([Number("i32", hl.Expr(variable)) for variable in site]))
        outside = [ar.convert(value, inside[0].type) for value in fill]
        spans = [ar.choose(True, inside[0], outside[0]).span] if fill else [value.span for value in inside]
        widened = Stage(hl.Func(), variables, [value.type for value in inside], spans)
        widened.write(site, inside)
        region = [hl.Range(0, extent) for extent in extents]
        bounded = getattr(hl.BoundaryConditions, kind)(widened.func, *(value.expr for value in outside), region)
        stage = Stage(hl.Func(), variables, widened.types, spans)
        stage.func[site] = outside[0].expr if fill and 0 in extents else bounded[site]
        return stage

    def iterate(self, step: Macro, start: Stage, turns: Scalar, *extents: Scalar) -> Stage:
        """Halide has no such loop, so the turns are written out."""
        sides = extents or start.extents or ()
        state = self.boundary("repeat_edge", start, *sides)
        for _ in range(min(known(turns, "i32"), MOST_TURNS)):
            stepped = self.visit(step.body, Scope(step.scope, {step.arguments[0]: state}))
            state = self.boundary("repeat_edge", stepped, *sides)
        return state

    # Expressions

    def on_literal(self, scope: Scope, value: Literal) -> Literal:
        return value

    def on_name(self, scope: Scope, name: str) -> Any:
        value = scope.find(name)
        if value is None:
            raise Refusal("name", f"{name} is not defined")
        return value

    def on_tuple(self, scope: Scope, items: list[Node]) -> tuple[Any, ...]:
        return tuple(self.visit_all(items, scope))

    def on_table(self, scope: Scope, items: list[Node]) -> Stage:
        def rows_of(nodes: list[Node]) -> list[Any]:
            return [rows_of(*node.parts) if node.kind == "table" else self.visit(node, scope) for node in nodes]

        entries = np.array(rows_of(items)).T
        type_ = "f32" if entries.dtype.kind == "f" else "i32"
        stage = self.stage_over(entries.astype(ar.numpy_type(type_)), type_)
        stage.spans = [ar.span_of(type_, list(entries.flat))]
        return stage

    def on_block(self, scope: Scope, body: list[Node]) -> Any:
        return self.visit_all(body, Scope(scope))[-1]

    def on_index(self, scope: Scope, base: Node, index: Node) -> Any:
        position = self.visit(index, scope)
        member = scope.find(f"{self.name_of(base, scope)}[{position}]")
        if member is not None:
            return member
        whole = self.visit(base, scope)
        if not isinstance(whole, tuple) or position not in range(len(whole)):
            raise Refusal("type", "no such element")
        return whole[position]

    def on_unary(self, scope: Scope, operator: str, operand: Node) -> Scalar:
        return ar.unary(operator, self.visit(operand, scope))

    def on_binary(self, scope: Scope, operator: str, left: Node, right: Node) -> Scalar:
        return ar.binary(operator, self.visit(left, scope), self.visit(right, scope))

    def on_choice(self, scope: Scope, *nodes: Node) -> Any:
        condition, then, otherwise = self.visit_all(list(nodes), scope)
        if all(isinstance(value, (int, float)) for value in (condition, then, otherwise)):
            return then if condition else otherwise
        if isinstance(then, tuple):
            return tuple(ar.choose(condition, a, b) for a, b in zip(then, otherwise, strict=True))
        return ar.choose(condition, then, otherwise)

    def on_call(self, scope: Scope, callee: Node, arguments: list[Node]) -> Any:
        function, values = self.visit(callee, scope), self.visit_all(arguments, scope)
        if isinstance(function, Stage):
            function.is_read |= function is not self.being_defined
            return function.read(values)
        if isinstance(function, Macro):
            return self.visit(function.body, Scope(function.scope, dict(zip(function.arguments, values, strict=True))))
        if not callable(function):
            raise Refusal("type", "this cannot be called")
        return function(*values)

    def on_reduction(self, scope: Scope, kind: str, body: Node, domain: Domain) -> Any:
        if kind not in REDUCTIONS:
            raise Refusal("name", f"{kind} is not a reduction")
        points, length, inner = self.points(domain, scope)
        terms = self.visit(body, inner)
        kept = self.visit(domain.condition, inner) if domain.condition else True
        if domain.goes_on and length:
            kept = ar.binary("&&", kept, self.comes_before_stop(domain, scope, points))
        reduce = partial(self.reduce, kind, domain, scope, points, length, kept)
        if not isinstance(terms, tuple):
            return reduce(ar.typed(terms))
        if kind != "sum":
            raise Refusal("type", f"{kind} does not take a tuple")
        return tuple(reduce(ar.typed(term)) for term in terms)

    def comes_before_stop(self, domain: Domain, scope: Scope, points: hl.RDom) -> Number:
        search, _, inner = self.points(domain, scope)
        stop = hl.argmin(search, over(search, hl.u8(ar.typed(self.visit(domain.goes_on, inner)).expr)))
        is_before = hl.cast(hl.Bool(), hl.Expr(0))
        for k in range(len(domain.ranges)):
            is_before = (hl.Expr(points[k]) < stop[k]) | ((hl.Expr(points[k]) == stop[k]) & is_before)
        return Number("bool", is_before | (stop[len(domain.ranges)] == 1))

    def reduce(self, kind: str, domain: Domain, scope: Scope, points: hl.RDom, length: int, kept: Scalar, term: Number) -> Any:
        lowest, highest = ar.limits(term.type)
        identity = {"sum": 0, "product": 1}.get(kind, highest if "min" in kind else lowest)
        if not length:
            empty = ar.constant(term.type, identity)
            return (*(ar.constant("i32", 0) for _ in domain.ranges), empty) if "arg" in kind else empty
        filtered = ar.choose(kept, term, identity) if domain.condition or domain.goes_on else term
        if kind == "sum":
            self.check_length(term, length)
        if kind in ("sum", "product"):
            if ar.is_float(term.type):
                return Number(term.type, getattr(hl, kind)(points, over(points, filtered.expr)))
            return ar.from_bits(term.type, getattr(hl, kind)(points, over(points, ar.unsigned(filtered))))
        # Halide's argmin and argmax compare strictly, which is also the rule for `min` and `max` here.
        found = (hl.argmin if "min" in kind else hl.argmax)(points, over(points, ar.sort_key(filtered)))
        count = len(domain.ranges)
        extreme = ar.from_sort_key(term.type, found[count])
        if kind in ("minimum", "maximum"):
            return extreme
        # When nothing beats the starting value, the first point that equals it still wins.
        pattern = ar.unsigned(ar.constant(term.type, identity))
        ties = ar.convert(kept, "bool").expr & (ar.unsigned(term) == pattern)
        first_tie = hl.argmax(points, over(points, hl.u8(ties)))
        unbeaten = Number("bool", ar.unsigned(extreme) == pattern)
        return (*(ar.choose(unbeaten, Number("i32", first_tie[k]), Number("i32", found[k])) for k in range(count)), extreme)

    def check_length(self, term: Number, length: int) -> None:
        """Refuses a sum that could outgrow its type."""
        narrow = term.type in ("i32", "u32") and term.bounds != ar.limits(term.type)
        overflows = narrow and not ar.span_of(term.type, [end * length for end in term.bounds])
        if overflows or (term.type == "f32" and length > 2**20):
            self.refusals.append(Refusal("limit", "this sum needs a wider type"))


def over(points: hl.RDom, expr: hl.Expr) -> hl.Expr:
    """Halide loops over a domain only if the expression mentions it."""
    return hl.select(hl.Expr(points[0]) == hl.Expr(points[0]), expr, hl.cast(expr.type(), hl.Expr(0)))


def tied_together(new: list[hl.Expr], old: list[hl.Expr]) -> list[hl.Expr]:
    """Makes each new part of a tuple read every old one; otherwise Halide 14 may store one too early.

    It overlooks reads inside intrinsics, and under strict_float that is every read of a float.
    """
    always = hl.Param(hl.Bool())
    always.set(True)
    witness = hl.u32(0)
    for part in old:
        witness = witness + hl.u32(part)
    return [hl.select(hl.Expr(always), part, hl.cast(part.type(), witness)) for part in new]
