"""Turns Ambrotype source text into a tree of `Node`s."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

RESERVED = {
    "input", "output", "param", "const", "let", "def", "import", "for", "in", "if", "else", "div",
    "require", "schedule", "true", "false",
}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
LEVELS = [("||",), ("&&",), COMPARISONS, ("|",), ("^",), ("&",), ("<<", ">>"), ("+", "-"), ("*", "/", "div", "%")]
ASSIGNMENTS = ("=", "+=", "-=", "*=", "/=")
JOINS_PREVIOUS_LINE = {op for level in LEVELS for op in level} | {".", "?", ":", "else"}
JOINS_NEXT_LINE = JOINS_PREVIOUS_LINE | {",", *ASSIGNMENTS}
TOKEN = re.compile(
    r"""(?P<blank>[ \t\r]+|//[^\n]*|/\*.*?\*/)
      | (?P<newline>\n)
      | (?P<number>0[xX][0-9a-fA-F]+|(?:\d+\.\d+|\.\d+|\d+)(?:[eE][-+]?\d+)?)
      | (?P<name>[A-Za-z_]\w*)
      | (?P<string>"[^"\n]*")
      | (?P<symbol>\.\.=?|<<|>>|&&|\|\||[-+*/=!<>]=|[-+*/%&|^~!<>=?:;,.()\[\]{}])""",
    re.VERBOSE | re.DOTALL,
)


class Refusal(Exception):
    """A program or call that the language refuses; `code` is one of those in docs/api.md."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.line = line


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    line: int


@dataclass(frozen=True)
class Node:
    """`kind` names the Translator method that handles the node, and `parts` are its arguments."""

    kind: str
    line: int
    parts: tuple[Any, ...]


@dataclass(frozen=True)
class Range:
    start: Node
    end: Node
    inclusive: bool


@dataclass(frozen=True)
class Domain:
    """The `for i in a..b, j in c..d if condition while goes_on` of a reduction or update."""

    ranges: list[tuple[str, Range]]
    condition: Node | None
    goes_on: Node | None


def tokenize(source: str) -> list[Token]:
    """Splits the text, turning each line end that closes a statement into `;`."""
    tokens: list[Token] = []
    brackets = ["{"]
    position, line, line_ended = 0, 1, False
    while position < len(source):
        match = TOKEN.match(source, position)
        if not match:
            raise Refusal("syntax", f"stray {source[position]!r}", line)
        kind, text = str(match.lastgroup), match.group()
        if kind == "newline":
            line_ended = bool(tokens) and brackets[-1] == "{" and tokens[-1].text not in JOINS_NEXT_LINE
        elif kind != "blank":
            if line_ended and text not in JOINS_PREVIOUS_LINE:
                tokens.append(Token("symbol", ";", tokens[-1].line))
            line_ended = False
            tokens.append(Token("symbol" if text in RESERVED else kind, text, line))
            if text in ("(", "[", "{"):
                brackets.append(text)
            elif text in (")", "]", "}") and len(brackets) > 1:
                brackets.pop()
        position, line = match.end(), line + text.count("\n")
    return [*tokens, Token("symbol", ";", line), Token("end", "the end", line)]


class Parser:
    def __init__(self, source: str) -> None:
        self.tokens = tokenize(source)
        self.position = 0

    @property
    def ahead(self) -> Token:
        return self.tokens[self.position]

    def accept(self, *texts: str) -> str | None:
        if self.ahead.text not in texts:
            return None
        self.position += 1
        return self.tokens[self.position - 1].text

    def unexpected(self, wanted: str) -> Refusal:
        return Refusal("syntax", f"expected {wanted}, found {self.ahead.text}", self.ahead.line)

    def expect(self, *texts: str) -> str:
        text = self.accept(*texts)
        if text is None:
            raise self.unexpected(" or ".join(texts))
        return text

    def take(self, kind: str = "name") -> str:
        if self.ahead.kind != kind:
            raise self.unexpected(f"a {kind}")
        return self.expect(self.ahead.text)

    def list_until(self, closer: str, item: Callable[[], Any]) -> list[Any]:
        items: list[Any] = []
        while not self.accept(closer):
            if items:
                self.expect(",")
            items.append(item())
        return items

    def statements(self, closer: str) -> list[Node]:
        body = []
        while not self.accept(closer):
            if not self.accept(";"):
                body.append(self.statement())
                if self.ahead.text != closer:
                    self.expect(";")
        return body

    def braced(self) -> list[Node]:
        self.expect("{")
        return self.statements("}")

    def statement(self) -> Node:
        line = self.ahead.line
        keyword = self.accept("input", "output", "param", "const", "let", "def", "for", "if", "require", "schedule")
        if keyword in ("input", "output", "param"):
            name, _, type_name = self.take(), self.expect(":"), self.take()
            if keyword == "param":
                default = self.expression() if self.accept("=") else None
                return Node("param", line, (name, type_name, default, self.range() if self.accept("in") else None))
            self.expect("[")
            return Node(keyword, line, (name, type_name, self.list_until("]", self.expression)))
        if keyword in ("const", "let"):
            target = self.postfix()
            self.expect("=")
            return Node(keyword, line, (target, self.expression()))
        if keyword == "def":
            name, _, arguments, _ = self.take(), self.expect("("), self.list_until(")", self.take), self.expect("=")
            return Node("def", line, (name, arguments, self.expression()))
        if keyword == "for":
            return Node("for", line, (*self.named_range(), self.braced()))
        if keyword == "if":
            condition, body, otherwise = self.expression(), self.braced(), []
            if self.accept("else"):
                otherwise = [self.statement()] if self.ahead.text == "if" else self.braced()
            return Node("if", line, (condition, body, otherwise))
        if keyword == "require":
            self.expect("(")
            condition, _, message, _ = self.expression(), self.expect(","), self.take("string"), self.expect(")")
            return Node("require", line, (condition, message))
        if keyword == "schedule":
            return Node("schedule", line, (self.braced(),))
        return self.definition_or_expression()

    def definition_or_expression(self) -> Node:
        left = self.expression()
        declared = self.take() if self.accept(":") else None
        operator = self.accept(*ASSIGNMENTS)
        if operator is None and declared is None:
            return left
        if operator is None or left.kind != "call":
            raise self.unexpected("a definition such as f(x) = ...")
        return Node("define", left.line, (*left.parts, declared, operator, self.expression(), self.domain()))

    def range(self) -> Range:
        start, inclusive = self.expression(), self.expect("..", "..=") == "..="
        return Range(start, self.expression(), inclusive)

    def named_range(self) -> tuple[str, Range]:
        name, _ = self.take(), self.expect("in")
        return name, self.range()

    def domain(self) -> Domain | None:
        if not self.accept("for"):
            return None
        ranges = [self.named_range()]
        while self.accept(","):
            ranges.append(self.named_range())
        condition = self.expression() if self.accept("if") else None
        return Domain(ranges, condition, self.expression() if self.accept("while") else None)

    def expression(self) -> Node:
        condition = self.binary(0)
        if not self.accept("?"):
            return condition
        then, _ = self.expression(), self.expect(":")
        return Node("choice", condition.line, (condition, then, self.expression()))

    def binary(self, level: int) -> Node:
        if level == len(LEVELS):
            line, operator = self.ahead.line, self.accept("-", "!", "~")
            return Node("unary", line, (operator, self.binary(level))) if operator else self.postfix()
        left = self.binary(level + 1)
        while operator := self.accept(*LEVELS[level]):
            left = Node("binary", left.line, (operator, left, self.binary(level + 1)))
            if operator in COMPARISONS:
                break
        return left

    def postfix(self) -> Node:
        node = self.primary()
        while opener := self.accept("(", "[", "."):
            if opener == ".":
                node = Node("member", node.line, (node, self.take()))
            elif opener == "[":
                node = Node("index", node.line, (node, self.expression()))
                self.expect("]")
            else:
                node = self.call(node)
        return node

    def call(self, callee: Node) -> Node:
        arguments: list[Node] = []
        while not self.accept(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.expression())
            if len(arguments) == 1 and (domain := self.domain()):
                self.expect(")")
                return Node("reduction", callee.line, (callee.parts[0], arguments[0], domain))
        return Node("call", callee.line, (callee, arguments))

    def primary(self) -> Node:
        line = self.ahead.line
        if self.ahead.kind == "number":
            text = self.take("number").lower()
            value = int(text, 16) if "x" in text else int(text) if text.isdigit() else float(text)
            return Node("literal", line, (value,))
        if truth := self.accept("true", "false"):
            return Node("literal", line, (truth == "true",))
        if self.accept("("):
            items = self.list_until(")", self.expression)
            return items[0] if len(items) == 1 else Node("tuple", line, (items,))
        if self.accept("["):
            return Node("table", line, (self.list_until("]", self.expression),))
        if self.ahead.text == "{":
            return Node("block", line, (self.braced(),))
        return Node("name", line, (self.take(),))


def parse(source: str) -> list[Node]:
    return Parser(source).statements("the end")
