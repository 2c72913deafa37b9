import { openPage } from '../browser/engines.js';

/**
 * Opens one page for the tests of this block. Gives what calls a function there, with the package, the chain and
 * frames.js as one object, and then any more arguments.
 */
export function usePage(engine) {
  let opened;
  beforeAll(async () => (opened = await openPage(engine)));
  afterAll(() => opened?.close());
  return (action, ...args) => callIn(opened.page, action, ...args);
}

export function callIn(page, action, ...args) {
  const modules = ['/dist/index.js', '/dist/image/index.js', '/tests/video/frames.js', '/tests/video/exact.js'];
  return page.evaluate(`Promise.all(${JSON.stringify(modules)}.map((url) => import(url)))
    .then((all) => (${action})(Object.assign({}, ...all), ...${JSON.stringify(args)}))`);
}
