/** Runs in a page. As on iOS, a canvas of over `most` pixels gives no context. */
export function capCanvases(most) {
  for (const { prototype } of [OffscreenCanvas, HTMLCanvasElement]) {
    const { getContext } = prototype;
    prototype.getContext = function (...args) {
      return this.width * this.height > most ? null : getContext.apply(this, args);
    };
  }
}

export const IOS_CANVAS_PIXELS = 4096 * 4096;
