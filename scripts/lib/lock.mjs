// Lets two builds share one checkout.

import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A link is made in one step together with its target, which here is the owner's process id.
 * @param {string} link
 * @returns {boolean}
 */
function tryLock(link) {
  try {
    symlinkSync(String(process.pid), link);
    return true;
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  try {
    process.kill(Number(readlinkSync(link)), 0);
  } catch (error) {
    if (error.code === 'ESRCH') rmSync(link, { force: true });
  }
  return false;
}

/**
 * Runs `action` while no other process works in `folder`.
 * @param {string} folder
 * @param {() => Promise<void>} action
 * @returns {Promise<void>}
 */
export async function withLock(folder, action) {
  const link = path.join(folder, 'lock');
  mkdirSync(folder, { recursive: true });
  while (!tryLock(link)) await sleep(100);
  try {
    await action();
  } finally {
    rmSync(link, { force: true });
  }
}
