// Lets Node run WebGPU with no GPU, on the software Vulkan driver that comes with Chromium.

import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { which } from './shell.mjs';

const MANIFEST = 'vk_swiftshader_icd.json';

/** Call it before the `webgpu` package looks for an adapter. A driver that the user has chosen stays. */
export function useSwiftShader() {
  const browser = process.env.CHROMIUM ?? which('chromium');
  if (process.env.VK_ICD_FILENAMES || !browser) return;
  const folder = path.dirname(realpathSync(browser));
  const manifests = [folder, path.join(folder, '../lib/chromium')].map((place) => path.join(place, MANIFEST));
  const found = manifests.find((manifest) => existsSync(manifest));
  if (found) process.env.VK_ICD_FILENAMES = found;
}
