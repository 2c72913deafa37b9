import { measure as measureEditor } from './editor.mjs';
import { measure as measurePlayground } from './playground.mjs';

/** Both pages in one table. */
export async function measure() {
  const tables = { playground: await measurePlayground(), editor: await measureEditor() };
  const rows = Object.entries(tables).flatMap(([page, table]) =>
    Object.entries(table.rows).map(([name, row]) => [`${page}, ${name}`, row]),
  );
  return {
    title: `${tables.playground.title}\n${tables.editor.title}`,
    engine: 'Chromium',
    columns: { ...tables.playground.columns, ...tables.editor.columns },
    rows: Object.fromEntries(rows),
  };
}
