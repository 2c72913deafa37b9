// Turns program text into a tree. Every node has a `kind` and a `line`.

import { Refusal } from './refusal.mjs';
import { ASSIGNMENTS, COMPARISONS, PRECEDENCE, tokenize } from './tokenizer.mjs';

const LEVEL_OF = new Map(PRECEDENCE.flatMap((operators, level) => operators.map((operator) => [operator, level])));

/** Integer literals are BigInts and fractions are Numbers. */
const numberFrom = (text) => (/^(0x.*|\d+)$/i.test(text) ? BigInt(text) : Number(text));

class Parser {
  constructor(source) {
    this.tokens = tokenize(source);
    this.position = 0;
  }

  get next() {
    return this.tokens[this.position];
  }

  advance() {
    return this.tokens[this.position++].text;
  }

  accept(...texts) {
    return texts.includes(this.next.text) ? this.advance() : undefined;
  }

  fail(wanted) {
    throw new Refusal('syntax', `expected ${wanted}, but found ${this.next.text}`, this.next.line);
  }

  expect(...texts) {
    return this.accept(...texts) ?? this.fail(texts.join(' or '));
  }

  take(kind) {
    return this.next.kind === kind ? this.advance() : this.fail(`a ${kind}`);
  }

  /** The items up to and including `closer`, after any that have been read already. */
  list(closer, item = () => this.expression(), items = []) {
    while (!this.accept(closer)) {
      if (items.length > 0) this.expect(',');
      if (this.accept(closer)) break;
      items.push(item());
    }
    return items;
  }

  statements(closer) {
    const body = [];
    while (!this.accept(closer)) {
      if (this.accept(';')) continue;
      body.push({ line: this.next.line, ...this.statement() });
      if (this.next.text !== closer) this.expect(';');
    }
    return body;
  }

  braces() {
    this.expect('{');
    return this.statements('}');
  }

  statement() {
    if (this.accept('input')) return this.buffer('input');
    if (this.accept('output')) return this.buffer('output');
    if (this.accept('param')) return this.param();
    if (this.accept('const')) return this.binding('const');
    if (this.accept('let')) return this.binding('let');
    if (this.accept('def')) return this.def();
    if (this.accept('import')) return { kind: 'import', name: this.take('string').slice(1, -1) };
    if (this.accept('for')) return { kind: 'for', range: this.namedRange(), body: this.braces() };
    if (this.accept('if')) return this.conditional();
    if (this.accept('require')) return this.requirement();
    if (this.accept('schedule')) return { kind: 'schedule', body: this.braces() };
    return this.definitionOrExpression();
  }

  typedName() {
    const name = this.take('name');
    this.expect(':');
    return { name, type: this.take('name') };
  }

  buffer(kind) {
    const declared = this.typedName();
    this.expect('[');
    return { kind, ...declared, extents: this.list(']') };
  }

  param() {
    const declared = this.typedName();
    const initial = this.accept('=') && this.expression();
    return { kind: 'param', ...declared, initial, range: this.accept('in') && this.range() };
  }

  binding(kind) {
    const target = this.postfix();
    this.expect('=');
    return { kind, target, value: this.expression() };
  }

  def() {
    const name = this.take('name');
    this.expect('(');
    const defaults = [];
    const parameters = this.list(')', () => {
      const parameter = this.take('name');
      defaults.push(this.accept('=') && this.expression());
      return parameter;
    });
    this.expect('=');
    return { kind: 'def', name, parameters, defaults, body: this.expression() };
  }

  conditional() {
    const node = { kind: 'if', condition: this.expression(), body: this.braces(), otherwise: [] };
    if (this.accept('else')) node.otherwise = this.accept('if') ? [this.conditional()] : this.braces();
    return node;
  }

  requirement() {
    this.expect('(');
    const condition = this.expression();
    this.expect(',');
    const message = this.take('string').slice(1, -1);
    this.expect(')');
    return { kind: 'require', condition, message };
  }

  definitionOrExpression() {
    const left = this.expression();
    const declared = this.accept(':') && this.take('name');
    const operator = declared ? this.expect('=') : this.accept(...ASSIGNMENTS);
    if (!operator) return left;
    if (left.kind !== 'call') this.fail('a definition such as f(x) = ...');
    const value = this.expression();
    return { kind: 'define', target: left.callee, site: left.args, declared, operator, value, domain: this.domain() };
  }

  range() {
    const start = this.expression();
    const inclusive = this.expect('..', '..=') === '..=';
    return { start, inclusive, end: this.expression() };
  }

  namedRange() {
    const name = this.take('name');
    this.expect('in');
    return { name, ...this.range() };
  }

  /** `for i in a..b, j in c..d if filter while goesOn`, if one comes next. */
  domain() {
    if (!this.accept('for')) return undefined;
    const ranges = [this.namedRange()];
    while (this.accept(',')) ranges.push(this.namedRange());
    const after = (word) => this.accept(word) && this.expression();
    const [filter, goesOn] = [after('if'), after('while')];
    return { ranges, filter: filter || after('if'), goesOn };
  }

  expression() {
    const condition = this.binary(0);
    if (!this.accept('?')) return condition;
    const whenTrue = this.expression();
    this.expect(':');
    return { kind: 'choice', line: condition.line, condition, whenTrue, whenFalse: this.expression() };
  }

  binary(loosest) {
    let left = this.unary();
    while (LEVEL_OF.get(this.next.text) >= loosest) {
      const operator = this.advance();
      left = { kind: 'binary', line: left.line, operator, left, right: this.binary(LEVEL_OF.get(operator) + 1) };
      if (COMPARISONS.includes(operator) && COMPARISONS.includes(this.next.text)) this.fail('&& between comparisons');
    }
    return left;
  }

  unary() {
    const { line } = this.next;
    const operator = this.accept('-', '!', '~');
    return operator ? { kind: 'unary', line, operator, operand: this.unary() } : this.postfix();
  }

  postfix() {
    let node = this.primary();
    for (;;) {
      const { line } = node;
      if (this.accept('(')) {
        node = this.call(node);
      } else if (this.accept('[')) {
        node = { kind: 'index', line, base: node, index: this.expression() };
        this.expect(']');
      } else if (this.accept('.')) {
        node = { kind: 'member', line, base: node, name: this.take('name') };
      } else {
        return node;
      }
    }
  }

  call(callee) {
    const { line } = callee;
    if (this.accept(')')) return { kind: 'call', line, callee, args: [] };
    const first = this.expression();
    const domain = this.domain();
    if (!domain) return { kind: 'call', line, callee, args: this.list(')', undefined, [first]) };
    this.expect(')');
    return { kind: 'reduction', line, name: callee.name, term: first, domain };
  }

  primary() {
    const { kind, text, line } = this.next;
    if (kind === 'number') return { kind: 'literal', line, value: numberFrom(this.advance()) };
    if (this.accept('true', 'false')) return { kind: 'literal', line, value: text === 'true' };
    if (text === '{') return { kind: 'block', line, body: this.braces() };
    if (this.accept('[')) return { kind: 'table', line, items: this.list(']') };
    if (!this.accept('(')) return { kind: 'name', line, name: this.take('name') };
    const items = this.list(')');
    return items.length === 1 ? items[0] : { kind: 'tuple', line, items };
  }
}

export const parse = (source) => new Parser(source).statements('the end');
