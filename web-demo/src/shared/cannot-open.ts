/** The library knows no name for a Blob, and would say that "the image is not an image". */
export function cannotOpen({ name }: File, reason: string): string {
  return `Could not open “${name}”: ${reason.replace(/^the image is /, 'it is ')}`;
}
