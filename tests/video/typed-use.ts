// Only checked, never run.

import { compile, withPlanes } from 'ambrotype';
import { image } from 'ambrotype/image';

declare const frame: VideoFrame;
const pipeline = await compile('');

const { out } = await pipeline.run({ src: frame });
export const fromRun: VideoFrame = out.toVideoFrame(frame);
export const fromChain: VideoFrame = await image(frame).toVideoFrame({ format: 'NV12' });
await withPlanes(frame, (planes) => pipeline.run(planes));
// @ts-expect-error A frame cannot be read at once.
pipeline.runSync({ src: frame });
