// Runs in the browser: opens the site's pages in tabs of their own, and works them as a user would.

const opened = [];

export async function until(what, condition) {
  for (const deadline = Date.now() + 40_000; !condition();) {
    if (Date.now() > deadline) throw new Error(`waited in vain for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

class Tab {
  async start(address) {
    this.window = window.open(address, '_blank', 'width=1000,height=700');
    opened.push(this);
    await until(address, () => this.isReady);
    return this;
  }

  find(selector) {
    return this.window.document.querySelector(selector);
  }

  findAll(selector) {
    return [...this.window.document.querySelectorAll(selector)];
  }

  press(selector) {
    this.find(selector).click();
  }

  async set(selector, value) {
    await until(selector, () => this.find(selector));
    const control = this.find(selector);
    control.value = value;
    for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true }));
  }

  paste(selector, clipboardData) {
    const event = new Event('paste', { bubbles: true, cancelable: true });
    this.find(selector).dispatchEvent(Object.assign(event, { clipboardData }));
  }

  async pastePhoto(name, colour = 'grey') {
    const context = new OffscreenCanvas(8, 8).getContext('2d');
    context.fillStyle = colour;
    context.fillRect(0, 0, 8, 8);
    const file = new File([await context.canvas.convertToBlob()], name);
    this.paste('body', { files: Object.assign([file], { item: () => file }) });
  }

  get message() {
    return this.find('.messages span')?.textContent ?? '';
  }

  /** A browser shows its prompt only to someone who has really touched the page, so this sends just the event. */
  asksBeforeLeaving() {
    return !this.window.dispatchEvent(new Event('beforeunload', { cancelable: true }));
  }

  async reload() {
    const old = this.window.document;
    this.window.location.reload();
    await until('a reload', () => this.window.document !== old && this.isReady);
  }

  /** As in a crash, the page has no last chance to save. */
  close() {
    this.window.leavesAbruptly = true;
    this.window.close();
  }
}

class Playground extends Tab {
  get isReady() {
    return Boolean(this.find('#threads')?.textContent);
  }

  /** `editor` is 'algorithm' or 'schedule'. */
  write(editor, text) {
    const content = `#${editor} .cm-content`;
    const keys = { key: 'a', [navigator.platform.startsWith('Mac') ? 'metaKey' : 'ctrlKey']: true };
    this.find(content).dispatchEvent(new KeyboardEvent('keydown', { ...keys, bubbles: true }));
    this.paste(content, { getData: () => text });
  }

  read(editor) {
    const lines = this.findAll(`#${editor} .cm-line:not(:has(.cm-placeholder))`);
    return lines.map((line) => line.textContent).join('\n');
  }

  /** The first lines of the user's programs in the menu. */
  get earlier() {
    return this.findAll('optgroup[label^=Your] option').map(({ text }) => text.replace(/^\d+\. /, ''));
  }

  get warns() {
    return !this.find('#unstored').hidden;
  }

  async choose(label) {
    const option = () => this.findAll('#gallery option').find(({ text }) => text.endsWith(label));
    await until(label, option);
    await this.set('#gallery', option().value);
  }

  async follow(fragment) {
    this.window.location.hash = fragment;
    await until('the link to open', () => this.window.location.hash === '');
  }

  /** All of the open work, as a link to it has it. */
  async work() {
    this.press('#share');
    await until('the link', () => this.find('#share-dialog[open]'));
    this.find('#share-dialog').close();
    const base64 = this.find('#link').value.split('#v1=')[1].replaceAll('-', '+').replaceAll('_', '/');
    const bytes = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
    return new Response(bytes.stream().pipeThrough(new DecompressionStream('deflate'))).json();
  }

  /** Opens each of the user's programs in the menu. */
  async earlierWorks() {
    const works = [];
    for (const [index, title] of this.earlier.entries()) {
      await this.choose(`${index + 1}. ${title}`);
      works.push(await this.work());
    }
    return works;
  }
}

class Editor extends Tab {
  get isReady() {
    return Boolean(this.find('main:not([inert]) #stage[aria-busy=false]'));
  }

  /** Gives the photo's name and its exposure. */
  async shown() {
    await until('the picture', () => this.isReady);
    return [/\S+\.png/.exec(this.find('.caption').textContent)[0], Number(this.find('#light input').value)];
  }

  async openPhoto(name, colour) {
    await this.pastePhoto(name, colour);
    await until(name, () => this.find('.caption').textContent.includes(name));
  }

  expose(stops) {
    return this.set('#light input', stops);
  }

  /** Gives the file's name, and keeps it off the disk. */
  async export() {
    let name;
    this.window.HTMLAnchorElement.prototype.click = function () {
      name = this.download;
    };
    this.press('#export');
    this.press('#save');
    await until('the export', () => name && !this.find('#save').disabled);
    await new Promise((resolve) => this.window.setTimeout(resolve, 50));
    return name;
  }
}

export const openPlayground = (rest = '') => new Playground().start(`index.html${rest}`);
export const openEditor = () => new Editor().start('editor.html');

/** Leaves no room for even a short value. */
export function fill(storage) {
  for (let size = 1 << 22, count = 0; size > 0;) {
    try {
      storage.setItem(`filler ${count++}`, 'x'.repeat(size));
    } catch {
      size >>= 1;
    }
  }
}

/** Runs each story with empty storage, and gives what it saw, by name. */
export async function tell(stories, given) {
  const seen = {};
  for (const [name, story] of Object.entries(stories)) {
    localStorage.clear();
    seen[name] = await story(given).catch((error) => `${error}\n${error.stack}`);
    for (const tab of opened.splice(0)) {
      if (!tab.window.closed) tab.close();
      await until('a tab to close', () => tab.window.closed);
    }
  }
  return seen;
}
