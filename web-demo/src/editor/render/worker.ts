// Does all the pixel work. A request holds all that it needs, so a new worker can take over from one that was ended.

import { type Failure, failureOf } from '../../shared/failure.js';
import type { Target } from '../../shared/target-switch.js';
import type { Edit, LoadedFile, Photo } from '../model/edit.js';
import { type ExportOptions, exportPhoto } from './export.js';
import { type Frame, Preview, type View } from './preview.js';

export type Reply = { readonly result: unknown } | { readonly failure: Failure } | { readonly progress: number };

const preview = new Preview();

function reply(message: Reply, transfer: Transferable[] = []): void {
  self.postMessage(message, { transfer });
}

const jobs = {
  open: (file: LoadedFile) => preview.open(file),
  draw: (edit: Edit, view: View, target: Target, spare?: Uint8ClampedArray) => preview.draw(edit, view, target, spare),
  check: (edit: Edit, view: View) => preview.check(edit, view),
  thumbnail: (edit: Edit) => preview.thumbnail(edit),
  rehearse: (photo: Photo) => preview.rehearse(photo),
  export: (edit: Edit, options: ExportOptions, target: Target) =>
    exportPhoto(edit, options, target, (progress) => {
      reply({ progress });
    }),
};

export type Jobs = typeof jobs;

self.onmessage = async ({ data: { job, args } }: MessageEvent<{ job: keyof Jobs; args: unknown[] }>) => {
  try {
    const result = await (jobs[job] as (...given: unknown[]) => Promise<unknown>)(...args);
    reply({ result }, job === 'draw' ? [(result as Frame).after.data.buffer] : []);
  } catch (error) {
    reply({ failure: failureOf(error) });
  }
};
