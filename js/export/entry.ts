// Writes, as WebAssembly text, the module that joins the driver (wasm-runtime/export/) to one program's guard and
// kernels. All of those import from `env`, so it is linked under that name. No text of the program's goes into it.

import { ELEMENTS } from '../buffers/element-types.js';
import { VARIES, extentWord, strideWord } from '../buffers/layout.js';
import type { BufferDeclaration, CheckReport } from '../compiler/binding.js';
import { type ParamDeclaration, declareParam } from '../compiler/params.js';
import { FORMAT } from './format.js';
import type { ExportedKernel } from './kernels.js';

/** The first two are documented. The rest are the loader's, which runs a call in slices. */
export const EXPORTS: readonly string[] = ['run', 'format', 'fingerprint', 'start', 'step', 'end'];

const IMPORTS = `
  (import "host" "memory" (memory $memory 1 65536))
  (import "host" "malloc" (func $malloc (param i32) (result i32)))
  (import "host" "free" (func $free (param i32)))
  (import "guard" "prepare" (func $prepare (param i32 i32) (result i32)))
  (import "driver" "call_create" (func $create (param i32 i32 i32) (result i32)))
  (import "driver" "call_bind" (func $bind (param i32 i32 i32 i32 i32 i32)))
  (import "driver" "call_param" (func $param (param i32 i32 i32) (result i32)))
  (import "driver" "call_start" (func $admit (param i32)))
  (import "driver" "call_has_extent" (func $has_extent (param i32 i32 i32 i32) (result i32)))
  (import "driver" "call_has_stride" (func $has_stride (param i32 i32 i32 i32) (result i32)))
  (import "driver" "call_launch" (func $launch (param i32 i32 i32 i32 i32)))
  (import "driver" "call_step" (func $step (param i32 i32) (result f64)))
  (import "driver" "call_end" (func $end (param i32) (result i32)))
  (import "driver" "call_finish" (func $finish (param i32) (result i32)))
  (import "driver" "call_reserve" (func $reserve (param i32 i32 i32) (result i32)))`;

// A kernel does not say which call it reserves for, so `$current` is set on the way into one.
const PLUMBING = `
  (export "memory" (memory $memory))
  (export "host_malloc" (func $malloc))
  (export "host_free" (func $free))
  (export "program_prepare" (func $prepare))
  (export "step" (func $step))
  (export "end" (func $end))
  (global (export "format") i32 (i32.const ${FORMAT}))
  (global $current (mut i32) (i32.const 0))
  (func (export "reserve") (param i32 i32) (result i32)
    (call $reserve (global.get $current) (local.get 0) (local.get 1)))`;

const CALL = '(local.get $call)';

function integers(...values: number[]): string {
  return values.map((value) => `(i32.const ${value})`).join(' ');
}

function allOf(conditions: readonly string[]): string {
  return `${integers(1)} ${conditions.map((condition) => `${condition} i32.and`).join(' ')}`;
}

function valueType({ type }: ParamDeclaration): string {
  if (type === 'f32' || type === 'f64') return type;
  return type === 'i64' || type === 'u64' ? 'i64' : 'i32';
}

/** Leaves on the stack whether the value is within the param's type and its range. */
function isInRange(param: ParamDeclaration, value: string): string {
  const { type, range } = param;
  const wasmType = valueType(param);
  const limits = type === 'bool' ? [0, 1] : ELEMENTS[type].limits;
  const signedness = !limits ? '' : type === 'u32' || type === 'u64' ? '_u' : '_s';
  const compare = (order: string, bound: number | bigint): string => {
    const literal = String(wasmType === 'f32' ? Math.fround(Number(bound)) : bound).replace('Infinity', 'inf');
    return `(${wasmType}.${order}${signedness} ${value} (${wasmType}.const ${literal}))`;
  };
  return allOf([
    ...(limits ? [compare('ge', limits[0]), compare('le', limits[1])] : []),
    ...(range ? [compare('ge', range.min), compare(range.inclusive ? 'le' : 'lt', range.max)] : []),
  ]);
}

function entryFunctions({ inputs, outputs, params: reported }: CheckReport): string {
  const params = reported.map(declareParam);
  const buffers = [...inputs, ...outputs];
  const types = [...inputs.map(() => 'i32'), ...params.map(valueType), ...outputs.map(() => 'i32')];
  const bindings = buffers.map(({ type, extents }, index) => {
    const { code, bytes } = ELEMENTS[type];
    const descriptor = `(local.get ${index < inputs.length ? index : index + params.length})`;
    return `(call $bind ${CALL} ${integers(index)} ${descriptor} ${integers(code, 8 * bytes, extents.length)})`;
  });
  const settings = params.map((param, index) => {
    const value = `(local.get ${inputs.length + index})`;
    return `${CALL} ${integers(index)} ${isInRange(param, value)} call $param ${value} ${valueType(param)}.store`;
  });
  return `
    (func $start (export "start") (param ${types.join(' ')}) (result i32) (local $call i32)
      (local.set $call (call $create ${integers(inputs.length, buffers.length, params.length)}))
      (if ${CALL} (then ${bindings.join('\n')} ${settings.join('\n')} (call $admit ${CALL})))
      ${CALL})
    (func (export "run") (param ${types.join(' ')}) (result i32)
      (call $finish (call $start ${types.map((_, index) => `(local.get ${index})`).join(' ')})))`;
}

function assumptionsOf(buffers: readonly BufferDeclaration[], layouts: Int32Array): string[] {
  const assume = (test: string, word: typeof strideWord, buffer: number, dimension: number): string[] => {
    const value = layouts[word(buffer, dimension)];
    return value === VARIES ? [] : [`(call ${test} ${CALL} ${integers(buffer, dimension, value)})`];
  };
  return buffers.flatMap(({ extents }, buffer) =>
    extents.flatMap((_, dimension) => [
      ...assume('$has_extent', extentWord, buffer, dimension),
      ...assume('$has_stride', strideWord, buffer, dimension),
    ]),
  );
}

function chooser({ inputs, outputs }: CheckReport, kernels: readonly ExportedKernel[]): string {
  const trials = kernels.map(({ layouts, report: { frameBytes, localBytes, steps } }, kernel) => {
    const launch = `(call $launch ${CALL} ${integers(kernel, frameBytes, localBytes, steps)})`;
    return `${allOf(assumptionsOf([...inputs, ...outputs], layouts))} if ${launch} return end`;
  });
  return `(func (export "program_choose") (param $call i32) ${trials.join('\n')})`;
}

const KERNEL_FUNCTIONS = [
  { name: 'advance', params: ['$frame', '$local'], result: '(result i32)' },
  { name: 'tasks', params: ['$frame', '$local', '$first', '$end'], result: '' },
].map(({ name, params, result }) => ({
  name,
  type: `${params.map((param) => `(param ${param} i32)`).join(' ')} ${result}`,
  args: params.map((param) => `(local.get ${param})`).join(' '),
}));

export function kernelName(index: number): string {
  return `kernel${index}`;
}

function kernelImports(kernel: number): string[] {
  return KERNEL_FUNCTIONS.map(
    ({ name, type }) => `(import "${kernelName(kernel)}" "${name}" (func $${name}${kernel} ${type}))`,
  );
}

function dispatchers(kernels: readonly number[]): string[] {
  return KERNEL_FUNCTIONS.map(({ name, type, args }) => {
    const cases = kernels.map(
      (kernel) =>
        `(if (i32.eq (local.get $kernel) ${integers(kernel)}) (then (call $${name}${kernel} ${args}) return))`,
    );
    return `
      (func (export "program_${name}") (param $call i32) (param $kernel i32) ${type}
        (global.set $current ${CALL})
        ${cases.join('\n')}
        unreachable)`;
  });
}

export function entryModule(report: CheckReport, kernels: readonly ExportedKernel[], fingerprint: number): string {
  const indices = [...kernels.keys()];
  const fields = [
    IMPORTS,
    ...indices.flatMap(kernelImports),
    PLUMBING,
    `(global (export "fingerprint") i32 ${integers(fingerprint)})`,
    entryFunctions(report),
    chooser(report, kernels),
    ...dispatchers(indices),
  ];
  return `(module ${fields.join('\n')})`;
}
