// Webcams and some scanners leave out a JPEG's last marker. So does a download that was cut short.

import { allJoined } from '../bytes.js';
import { JPEG_END } from './headers/jpeg.js';
import type { EncodedFile, OpenImage } from './opened.js';
import { damaged } from './sniff.js';

/** A decoder that runs out of data goes on as if with zeros, so these are anything else. */
const FILLER = Uint8Array.from({ length: 64 }, (_, index) => (157 * index + 213) % 251);

/** The picture is whole if nothing that is put after its data changes a pixel. */
export async function openUnendedJpeg(
  file: EncodedFile,
  open: (file: EncodedFile) => Promise<OpenImage>,
): Promise<OpenImage> {
  const endedWith = (...parts: Uint8Array[]): Promise<OpenImage> =>
    open({ ...file, bytes: allJoined([file.bytes, ...parts]) });
  const image = await endedWith(JPEG_END);
  return {
    ...image,
    async decode(hint) {
      const pixels = await image.decode(hint);
      const { data } = await (await endedWith(FILLER, JPEG_END)).decode(hint);
      for (let at = data.length - 1; at >= 0; at--) if (data[at] !== pixels.data[at]) throw damaged(file.name, 'JPEG');
      return pixels;
    },
  };
}
