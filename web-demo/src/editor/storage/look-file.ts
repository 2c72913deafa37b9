// A named look as a file: JSON, with the text of its LUT inside.

import * as v from 'valibot';
import { type NamedLook, loadFile } from '../model/edit.js';
import { lookFields } from './schemas.js';

const FORMAT = 'ambrotype-look';
const VERSION = 1;
export const LOOK_SUFFIX = '.look.json';

const HEAD = v.object({ format: v.literal(FORMAT), version: v.number() });
const BODY = v.strictObject({
  ...HEAD.entries,
  version: v.literal(VERSION),
  name: v.pipe(v.string(), v.trim(), v.nonEmpty()),
  ...lookFields,
  lut: v.optional(v.strictObject({ name: v.string(), text: v.string() })),
});

export async function writeLook({ name, look: { sliders, curves, step, lut } }: NamedLook): Promise<Blob> {
  const table = lut && { name: lut.name, text: await lut.bytes.text() };
  const text = JSON.stringify(
    { format: FORMAT, version: VERSION, name, sliders, curves, step, lut: table },
    undefined,
    2,
  );
  return new Blob([text, '\n'], { type: 'application/json' });
}

export async function readLook(file: Blob): Promise<NamedLook> {
  const json = v.safeParse(v.pipe(v.string(), v.parseJson()), await file.text());
  if (!json.success) throw new Error('it is not whole JSON');
  if (!v.is(HEAD, json.output)) throw new Error('it is not a look from this editor');
  if (json.output.version > VERSION) throw new Error('it was saved by a newer version of the editor');
  const body = v.safeParse(BODY, json.output);
  if (!body.success)
    throw new Error(`it is damaged at ${v.getDotPath(body.issues[0]) ?? ''}. ${body.issues[0].message}`);
  const { name, sliders, curves, step, lut } = body.output;
  return { name, look: { sliders, curves, step, lut: lut && (await loadFile(lut.name, new Blob([lut.text]))) } };
}
