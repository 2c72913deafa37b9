// Makes the XMP of a written file: what the source's says that is still true.

import { AmbrotypeError } from '../../errors.js';
import type { XmlElement } from '../../libraries/parse-xml.js';
import type { Dataset } from '../iptc.js';
import { DUBLIN_CORE, IPTC_CORE, PHOTOSHOP, type Property, propertiesOfIptc } from './iptc-as-xmp.js';

/** Namespaces by prefix. */
type Scope = ReadonlyMap<string, string>;

interface Description {
  readonly xml: string;
  /** Each is a namespace and then a name. */
  readonly properties: readonly string[];
}

const RDF = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#';
const DECLARATION = 'xmlns:';
const ALL = /^/;
/** Some readers go by these, and not by the namespace. */
const PREFIXES: Record<string, string> = { [DUBLIN_CORE]: 'dc', [PHOTOSHOP]: 'photoshop', [IPTC_CORE]: 'Iptc4xmpCore' };

/**
 * By namespace, the properties that tell of the scene, the people and the rights. Only these are kept: others hold
 * previews, whole originals and depth maps, or tell of the old pixels' orientation, colour and regions.
 */
const DESCRIPTIVE = new Map([
  [DUBLIN_CORE, /^(?!format$)/],
  ['http://ns.adobe.com/xap/1.0/', /^(CreateDate|CreatorTool|Identifier|Label|ModifyDate|Nickname|Rating)$/],
  ['http://ns.adobe.com/xap/1.0/rights/', ALL],
  [PHOTOSHOP, /^(?!(ColorMode|ICCProfile|History|TextLayers|DocumentAncestors|.*Digest)$)/],
  ['http://ns.adobe.com/lightroom/1.0/', /Subject$/],
  [IPTC_CORE, ALL],
  ['http://iptc.org/std/Iptc4xmpExt/2008-02-29/', /^(?!ImageRegion$)/],
  ['http://ns.useplus.org/ldf/xmp/1.0/', ALL],
  ['http://creativecommons.org/ns#', ALL],
]);

function scopeIn({ attributes }: XmlElement, outer: Scope): Scope {
  const declared = Object.entries(attributes).filter(([name]) => name.startsWith(DECLARATION));
  if (declared.length === 0) return outer;
  return new Map([...outer, ...declared.map(([name, uri]) => [name.slice(DECLARATION.length), uri] as const)]);
}

function isDescriptive(name: string, scope: Scope): boolean {
  const [prefix, property = ''] = name.split(':');
  return DESCRIPTIVE.get(scope.get(prefix) ?? '')?.test(property) ?? false;
}

function fullName(name: string, scope: Scope): string {
  const [prefix, property] = name.split(':');
  return `${scope.get(prefix) ?? ''}${property}`;
}

function childrenOf({ children }: XmlElement): XmlElement[] {
  return children.filter((child) => 'attributes' in child);
}

function escaped(text: string): string {
  return text.replace(/[&<>"\t\n\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function attribute(name: string, value: string): string {
  return ` ${name}="${escaped(value)}"`;
}

/** Each `rdf:Description` of the picture that has something to keep. A property is an attribute or a child. */
function keptDescriptions(text: string, element: XmlElement, outer: Scope): Description[] {
  const scope = scopeIn(element, outer);
  const [prefix, name] = element.name.split(':');
  if (scope.get(prefix) !== RDF || name !== 'Description') {
    return childrenOf(element).flatMap((child) => keptDescriptions(text, child, scope));
  }
  const simple = Object.entries(element.attributes).filter(([property]) => isDescriptive(property, scope));
  const nested = childrenOf(element).filter((child) => isDescriptive(child.name, scopeIn(child, scope)));
  if (simple.length + nested.length === 0) return [];
  const declarations = [...scope].map(([each, uri]) => [DECLARATION + each, uri]);
  const attributes = [[`${prefix}:about`, ''], ...declarations, ...simple].map(([key, value]) => attribute(key, value));
  const content = nested.map(({ start, end }) => text.slice(start, end));
  const properties = [
    ...simple.map(([property]) => fullName(property, scope)),
    ...nested.map((child) => fullName(child.name, scopeIn(child, scope))),
  ];
  return [{ xml: `<${element.name}${attributes.join('')}>${content.join('')}</${element.name}>`, properties }];
}

function describing({ namespace, name, list, values }: Property): string {
  const prefix = PREFIXES[namespace];
  const items = values.map(
    (value) => `<rdf:li${list === 'Alt' ? ' xml:lang="x-default"' : ''}>${escaped(value)}</rdf:li>`,
  );
  const content = list ? `<rdf:${list}>${items.join('')}</rdf:${list}>` : escaped(values[0]);
  const attributes = attribute('rdf:about', '') + attribute(DECLARATION + prefix, namespace);
  return `<rdf:Description${attributes}><${prefix}:${name}>${content}</${prefix}:${name}></rdf:Description>`;
}

async function descriptionsIn(xmp: Uint8Array | undefined): Promise<Description[]> {
  // Some programs end the packet with a zero.
  const [text] = new TextDecoder().decode(xmp).trim().split('\0', 1);
  if (text === '') return [];
  const { parseXml } = await import('../../libraries/parse-xml.js');
  try {
    const { root } = parseXml(text, { includeOffsets: true });
    return root ? keptDescriptions(text, root, new Map()) : [];
  } catch (cause) {
    throw new AmbrotypeError('format', 'the XMP data is damaged, and cannot be kept', { cause });
  }
}

/** A packet in UTF-8, if the source has anything to keep. `iptc` adds what the XMP itself does not say. */
export async function keptXmp(xmp: Uint8Array | undefined, iptc: readonly Dataset[]): Promise<Uint8Array | undefined> {
  const own = await descriptionsIn(xmp);
  const said = new Set(own.flatMap(({ properties }) => properties));
  const added = propertiesOfIptc(iptc).filter(({ namespace, name }) => !said.has(namespace + name));
  const descriptions = [...own.map(({ xml }) => xml), ...added.map(describing)];
  if (descriptions.length === 0) return undefined;
  return new TextEncoder().encode(
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">' +
      `<rdf:RDF xmlns:rdf="${RDF}">${descriptions.join('')}</rdf:RDF></x:xmpmeta><?xpacket end="w"?>`,
  );
}
