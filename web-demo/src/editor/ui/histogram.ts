import { context2d } from '../../shared/dom.js';

const COLOURS = ['#e5484d', '#30a46c', '#3e7bfa'];
const LAST_LEVEL = 255;
/** A few levels can hold most of a picture, and would flatten all the rest. */
const PEAKS_CUT_OFF = 4;
const HEADROOM = 1.1;

export function drawHistogram(canvas: HTMLCanvasElement, channels: readonly Uint32Array[]): void {
  const { width, height } = canvas;
  const context = context2d(canvas);
  const peaks = channels.map((counts) => counts.toSorted()[LAST_LEVEL - PEAKS_CUT_OFF]);
  const top = HEADROOM * Math.max(...peaks, 1);
  context.clearRect(0, 0, width, height);
  context.globalAlpha = 0.45;
  for (const [channel, counts] of channels.entries()) {
    context.beginPath();
    context.moveTo(0, height);
    for (const [level, count] of counts.entries()) {
      context.lineTo((width * level) / LAST_LEVEL, height * (1 - Math.min(count / top, 1)));
    }
    context.lineTo(width, height);
    context.fillStyle = COLOURS[channel];
    context.fill();
  }
  const means = channels.map((counts) => {
    const total = counts.reduce((sum, count) => sum + count, 0);
    return Math.round(counts.reduce((sum, count, level) => sum + count * level, 0) / total);
  });
  const [red, green, blue] = means;
  const summary = Number.isNaN(red) ? 'All is transparent' : `Mean red ${red}, green ${green} and blue ${blue}`;
  canvas.setAttribute('aria-label', `Histogram. ${summary}.`);
}
