/** `nameWith` is given '', then ' (2)', ' (3)' and so on. Letter case is ignored, as many file systems ignore it. */
export function firstFree(taken: Iterable<string>, nameWith: (suffix: string) => string): string {
  const folded = new Set([...taken].map((name) => name.toLowerCase()));
  let name = nameWith('');
  for (let count = 2; folded.has(name.toLowerCase()); count++) name = nameWith(` (${count})`);
  return name;
}
