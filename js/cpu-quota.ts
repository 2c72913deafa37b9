// The share of the processors that Linux's control groups allow, which older versions of Node overlook.

/** Gives a file's text, or nothing if there is no such file. */
type ReadText = (path: string) => string | undefined;

const MOUNT = '/sys/fs/cgroup';

/** A group is bound by those above it. In a container, the group's own folder is often mounted as the top one. */
function withParents(group: string): string[] {
  const names = group.split('/').filter(Boolean);
  return ['', ...names.map((_, depth) => `/${names.slice(0, depth + 1).join('/')}`)];
}

/** As a quota and a period. The quota of a group that has none is `max` in version 2, and -1 in version 1. */
function limitOf(read: ReadText, controllers: string, group: string): (string | undefined)[] {
  if (controllers === '') return read(`${MOUNT}${group}/cpu.max`)?.split(' ') ?? [];
  if (!controllers.split(',').includes('cpu')) return [];
  return ['quota', 'period'].map((name) => read(`${MOUNT}/cpu${group}/cpu.cfs_${name}_us`));
}

/** In cores, rounded up. It is infinite where there is no quota. */
export function cpuQuota(read: ReadText): number {
  let cores = Infinity;
  for (const [, controllers, group] of (read('/proc/self/cgroup') ?? '').matchAll(/^\d+:([^:]*):(.*)$/gm)) {
    for (const ancestor of withParents(group)) {
      const [quota, period] = limitOf(read, controllers, ancestor).map(Number);
      if (quota > 0 && period > 0) cores = Math.min(cores, Math.ceil(quota / period));
    }
  }
  return cores;
}
