// Holds the oldest browsers that docs/install.md names against MDN's tables of support.

import { readFileSync } from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { hostPackage } from '../../scripts/lib/host-tools.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { withPage } from '../browser/chromium.js';

const TABLES = JSON.parse(readFileSync(hostPackage('@mdn/browser-compat-data/data.json'), 'utf8'));
const MANUAL = readFileSync(path.join(root, 'docs/install.md'), 'utf8');
const [NAMED, chrome, firefox, safari] = /Chrome (\d+), Firefox (\d+) or Safari ([\d.]*\d)/.exec(MANUAL);

const ONLY_FOR_NODE = /^js\/(cli|export|plugin)\//;
/** Each is looked for before it is used, or is used only on what a browser that has it has made, or only in Node. */
const OPTIONAL = /^api\.(GPU|Video|ImageDecoder|ImageTrack|ReadableByteStreamController|ImageData\.colorSpace|URL\.canParse)/;

/** What the type checker cannot see. */
const OTHER_FEATURES = [
  'webassembly.BigInt-to-i64-integration',
  'webassembly.bulk-memory-operations',
  'webassembly.exception-handling',
  'webassembly.fixed-width-SIMD',
  'webassembly.multi-value',
  'webassembly.non-trapping-float-to-int-conversions',
  'webassembly.reference-types',
  'webassembly.sign-extension-operations',
  'webassembly.threads-and-atomics',
  'webassembly.api.Memory.Memory.shared',
  'javascript.classes.private_class_methods',
  'javascript.classes.static.initialization_blocks',
  'javascript.operators.import.worker_support',
  'javascript.regular_expressions.lookbehind_assertion',
  'api.Worker.Worker.ecmascript_modules',
  'api.Worker.worker_support',
  'api.createImageBitmap.options_colorSpaceConversion_parameter',
  'api.createImageBitmap.options_premultiplyAlpha_parameter',
  'html.elements.script.type.importmap',
];

const tableOf = (feature) => feature.split('.').reduce((group, key) => group?.[key], TABLES)?.__compat?.support;

function isEverywhere(feature) {
  const since = ({ version_added: version }) => parseFloat(String(version).replace('≤', ''));
  return Object.entries({ chrome, firefox, safari }).every(([browser, oldest]) =>
    [tableOf(feature)[browser]].flat().some((support) => !support.flags && since(support) <= Number(oldest)),
  );
}

/** MDN's name for a global, or for a member of one of TypeScript's interfaces. */
function featureOf(owner, name) {
  const type = owner?.replace(/^Readonly|Constructor$/, '').replace(/^(Big)?(Uint|Int|Float)\d.*Array$/, 'TypedArray');
  const keys = type ? [`${type}.${name}`, `${type}.${name}_static`] : [name];
  const groups = ['api', 'javascript.builtins', 'webassembly.api'];
  return groups.flatMap((group) => keys.map((key) => `${group}.${key}`)).find(tableOf);
}

/** Gives a file that uses it, for each feature of the language or the platform that js/ names. */
function featuresUsed() {
  const { fileNames, options } = ts.getParsedCommandLineOfConfigFile(path.join(root, 'tsconfig.json'), {}, ts.sys);
  const program = ts.createProgram(fileNames, options);
  const checker = program.getTypeChecker();
  const isBuiltIn = (declaration) => program.isSourceFileDefaultLibrary(declaration.getSourceFile());
  const used = new Map();
  const visit = (node, file) => {
    if (ts.isPartOfTypeNode(node)) return;
    if (ts.isIdentifier(node) && checker.getSymbolAtLocation(node)?.declarations?.some(isBuiltIn)) {
      const object = ts.isPropertyAccessExpression(node.parent) && node.parent.name === node && node.parent.expression;
      const type = object && checker.getApparentType(checker.getTypeAtLocation(object).getNonNullableType());
      const declared = checker.getSymbolAtLocation(node).declarations.find(isBuiltIn).parent.name?.text;
      const owners = object ? [declared, type.symbol?.name, object.text] : [declared];
      const feature = owners.map((owner) => featureOf(owner, node.text)).find(Boolean);
      if (feature) used.set(feature, file);
    }
    ts.forEachChild(node, (child) => visit(child, file));
  };
  for (const name of fileNames) {
    const file = path.relative(root, name);
    if (!ONLY_FOR_NODE.test(file)) visit(program.getSourceFile(name), file);
  }
  return used;
}

test('the oldest browsers have all that the package uses', () => {
  const used = featuresUsed();
  const samples = ['javascript.builtins.Array.toSorted', 'api.URL.canParse_static', 'api.DecompressionStream'];
  expect([...used.keys()]).toEqual(expect.arrayContaining(samples));
  expect(isEverywhere('api.URL.canParse_static')).toBe(false);
  expect([...used].filter(([feature]) => !OPTIONAL.test(feature) && !isEverywhere(feature))).toEqual([]);
  expect(OTHER_FEATURES.filter((feature) => !isEverywhere(feature))).toEqual([]);
});

async function refusals() {
  const [{ allocate, compile }, { image }] = await Promise.all([import('ambrotype'), import('/dist/image/index.js')]);
  const calls = [
    () => compile('output out: u8[1]; out(x) = 1'),
    () => allocate('u8', [1]),
    async () => image(new ImageData(1, 1)).toPixels(),
  ];
  return Promise.all(calls.map((call) => call().catch(({ code, message }) => `${code}: ${message}`)));
}

test('a browser that lacks something is told what', async () => {
  const CASES = {
    'delete Array.prototype.toSorted': `this browser is too old: it takes ${NAMED}`,
    'WebAssembly.validate = () => false': `WebAssembly has no SIMD here: it takes ${NAMED}`,
    'delete globalThis.WebAssembly': 'WebAssembly is turned off here',
  };
  await withPage({}, async (page) => {
    for (const [lack, message] of Object.entries(CASES)) {
      await page.evaluate(`void (${lack})`);
      expect(await page.evaluate(refusals)).toEqual(Array(3).fill(expect.stringContaining(`unsupported: ${message}`)));
      await page.reload();
    }
  });
});

test('a server that answers for the compiler with a page is not taken for an old browser', async () => {
  await withPage({}, async (page) => {
    await page.route('**/compiler.wasm', (route) => route.fulfill({ body: '<!doctype html>' }));
    const [refusal] = await page.evaluate(refusals);
    expect(refusal).toMatch(/^io: cannot load .*compiler\.wasm: what came is damaged, or is another file/);
  });
});
