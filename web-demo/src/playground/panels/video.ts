// The camera or a clip, as a source of frames.

import { element } from '../../shared/dom.js';

const CLIP_SUFFIX = /\.(mp4|m4v|mov|webm|mkv|ogv)$/i;
const CAMERA_FAULTS: Partial<Record<string, string>> = {
  NotAllowedError: 'this page is not allowed to use it',
  NotFoundError: 'this device has none',
  NotReadableError: 'another program may be using it',
};

export const isClip = ({ type, name }: File): boolean => type.startsWith('video/') || CLIP_SUFFIX.test(name);

export interface VideoEvents {
  /** The listener must close the frame. */
  readonly onFrame: (frame: VideoFrame) => void;
  readonly onFault: (error: Error) => void;
}

export class Video {
  readonly #player = Object.assign(element('video'), { muted: true, loop: true, playsInline: true });
  #tracks: MediaStreamTrack[] = [];
  #callback = 0;

  static async ofCamera(): Promise<Video> {
    const video = new Video();
    try {
      if (!isSecureContext) throw new Error('only a page served by HTTPS may use it');
      const stream = await navigator.mediaDevices.getUserMedia({ video: true });
      video.#tracks = stream.getTracks();
      video.#player.srcObject = stream;
      return await video.#start();
    } catch (cause) {
      video.close();
      const { name, message } = cause as Error;
      throw new Error(`The camera cannot be opened: ${CAMERA_FAULTS[name] ?? message}.`, { cause });
    }
  }

  static async ofClip(file: File): Promise<Video> {
    const video = new Video();
    video.#player.src = URL.createObjectURL(file);
    try {
      return await video.#start();
    } catch (cause) {
      video.close();
      throw new Error(`${file.name} is not a video that this browser can play.`, { cause });
    }
  }

  get isPaused(): boolean {
    return this.#player.paused;
  }

  /** The caller must close it. */
  grab(): VideoFrame {
    return new VideoFrame(this.#player);
  }

  watch({ onFrame, onFault }: VideoEvents): void {
    const next = (): void => {
      this.#callback = this.#player.requestVideoFrameCallback(() => {
        next();
        // A clip has no frame while it goes back to its start.
        if (!this.isPaused && this.#player.readyState >= this.#player.HAVE_CURRENT_DATA) onFrame(this.grab());
      });
    };
    next();
    this.#player.onerror = () => {
      onFault(new Error('The rest of this clip cannot be played.'));
    };
    for (const track of this.#tracks) {
      track.onended = () => {
        onFault(new Error('The camera has stopped.'));
      };
    }
  }

  pause(): void {
    this.#player.pause();
  }

  /** It is refused only if `pause` or `close` comes first, or for a fault that `watch` reports. */
  resume(): void {
    this.#player.play().catch(() => undefined);
  }

  close(): void {
    const player = this.#player;
    player.cancelVideoFrameCallback(this.#callback);
    player.onerror = player.srcObject = null;
    for (const track of this.#tracks) track.stop();
    URL.revokeObjectURL(player.src);
    player.removeAttribute('src');
    player.load();
  }

  async #start(): Promise<this> {
    await this.#player.play();
    // This throws if there is only sound, or if the browser has no VideoFrame.
    this.grab().close();
    return this;
  }
}
