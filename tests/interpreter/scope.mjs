import { Refusal } from './refusal.mjs';

/** The names in force at one place in a program, and the frame in which expressions there are evaluated. */
export class Scope {
  constructor(parent, frame = parent.frame, entries = []) {
    this.parent = parent;
    this.frame = frame;
    this.names = new Map(entries);
    /** The scope that receives new names. */
    this.home = this;
  }

  /** A compile-time loop holds its variable, and passes all other names outwards. */
  forLoop(name, value) {
    return Object.assign(new Scope(this, this.frame, [[name, value]]), { home: this.home });
  }

  find(name) {
    return this.names.get(name) ?? this.parent?.find(name);
  }

  bind(name, value) {
    if (this.home.names.has(name)) throw new Refusal('name', `${name} is already defined`);
    this.home.names.set(name, value);
  }
}
