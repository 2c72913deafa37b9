// The ways in which the user's files reach a page: a picker, a drop and the clipboard.

import { byId } from './dom.js';

/** It is given at least one. */
type Taker = (files: File[]) => void;

/** The button `open-name` opens the hidden input `name-file`. */
export function onPick(name: string, take: Taker): void {
  const input = byId(`${name}-file`, HTMLInputElement);
  byId(`open-${name}`, HTMLButtonElement).addEventListener('click', () => {
    input.click();
  });
  input.addEventListener('change', () => {
    if (input.files?.length) take([...input.files]);
    input.value = ''; // So that the same file can be picked again.
  });
}

/** While files are dragged over the page, its body has the class `dropping`. */
export function onDropOrPaste(take: Taker): void {
  const { classList } = document.body;
  const receive = (event: DragEvent | ClipboardEvent): void => {
    classList.remove('dropping');
    const data = 'dataTransfer' in event ? event.dataTransfer : event.clipboardData;
    const files = [...(data?.files ?? [])];
    if (files.length === 0) return;
    event.preventDefault();
    event.stopPropagation();
    take(files);
  };
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    classList.add('dropping');
  });
  addEventListener('dragleave', () => {
    classList.remove('dropping');
  });
  // These capture, or a code editor would take a file for text.
  addEventListener('drop', receive, true);
  addEventListener('paste', receive, true);
}
