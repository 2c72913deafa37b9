// Turns the manual's pages on the language into one page of HTML. It runs when the site is built.

import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { Marked, Renderer, type Tokens } from 'marked';
import { getHeadingList, gfmHeadingId } from 'marked-gfm-heading-id';
import { LINK_PREFIX } from '../playground/work.js';

const CHAPTERS = ['language', 'stdlib', 'scheduling', 'limits'];

/** Gives nothing for a file that is not in the site. */
function anchorFor(href: string, chapter: string): string | undefined {
  const [file, fragment] = href.split('#') as [string, string?];
  const target = file === '' ? chapter : CHAPTERS.find((name) => `${name}.md` === file);
  if (target === undefined) return undefined;
  return fragment === undefined ? `#${target}` : `#${target}-${fragment}`;
}

function isWholeProgram({ lang = '', text }: Tokens.Code): boolean {
  return ['', 'ambro'].includes(lang) && /^output /m.test(text);
}

function linkTo(source: string): string {
  return `./index.html${LINK_PREFIX}${deflateSync(JSON.stringify({ source })).toString('base64url')}`;
}

function renderChapter(chapter: string, markdown: string): { contents: string; html: string } {
  const marked = new Marked(gfmHeadingId({ prefix: `${chapter}-` }), {
    renderer: {
      link({ href, tokens }) {
        if (href.startsWith('https:')) return false;
        const [anchor, text] = [anchorFor(href, chapter), this.parser.parseInline(tokens)];
        return anchor === undefined ? text : `<a href="${anchor}">${text}</a>`;
      },
      code(token) {
        if (!isWholeProgram(token)) return false;
        const link = `<a href="${linkTo(token.text)}">Open in the playground</a>`;
        return `<figure>${Renderer.prototype.code.call(this, token)}<figcaption>${link}</figcaption></figure>`;
      },
      table(token) {
        return `<div class="scroller">${Renderer.prototype.table.call(this, token)}</div>`;
      },
    },
  });
  const html = `<article id="${chapter}">${marked.parse(markdown, { async: false })}</article>`;
  const headings = getHeadingList().filter(({ level }) => level <= 2);
  const links = headings.map(({ level, id, text }) => `<a class="level-${level}" href="#${id}">${text}</a>`);
  return { contents: links.join(''), html };
}

/** Fills the places that `page` marks with comments. */
export function fillReference(page: string, docs: URL): string {
  const chapters = CHAPTERS.map((name) => renderChapter(name, readFileSync(new URL(`${name}.md`, docs), 'utf8')));
  return page
    .replace('<!-- contents -->', () => chapters.map(({ contents }) => contents).join(''))
    .replace('<!-- chapters -->', () => chapters.map(({ html }) => html).join(''));
}
