/** The ways in which editors and people save the same text. `mark` starts a comment. */
export function savedForms(mark) {
  const forms = {
    'a BOM': (text) => `\uFEFF${text}`,
    CRLF: (text) => text.replaceAll('\n', '\r\n'),
    tabs: (text) => text.replace(/^(?=.)/gm, ' ').replaceAll(' ', '\t'),
    'blank lines': (text) => `\n${text.replaceAll('\n', ' \n\n \t\n')}`,
    'accented comments': (text) => `${mark} Créé par Zoë, 東京 🎞\n${text.replaceAll('\n', ` ${mark} ça va\n`)}`,
    'no last line end': (text) => text.trimEnd(),
  };
  const all = (text) => Object.values(forms).reduceRight((changed, change) => change(changed), text);
  return Object.entries({ ...forms, 'all of these': all });
}
