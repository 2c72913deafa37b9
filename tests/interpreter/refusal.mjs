/** A program or call that the language refuses. `code` is one of AmbrotypeError's. */
export class Refusal extends Error {
  constructor(code, message, line) {
    super(message);
    this.name = 'Refusal';
    this.code = code;
    this.line = line;
  }
}
