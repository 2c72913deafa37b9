// Puts metadata into an AVIF. Its boxes point to its data, so the file is laid out again.

import { AmbrotypeError } from '../../errors.js';
import { type Bytes, allJoined, ascii, bigEndian, joined, viewOf } from '../bytes.js';
import { Fields, VERSION_BYTES, boxIn, boxesIn, dataOf, itemTypes, primaryItem } from '../read/headers/boxes.js';
import type { Labels } from './containers.js';
import { exifBlock } from './exif.js';

interface Item {
  readonly id: number;
  readonly data: Uint8Array;
}

interface Description extends Item {
  /** Its type and its name, and for XMP its media type. */
  readonly kind: string;
}

type Parts = readonly ArrayLike<number>[];

const BOX_HEAD_BYTES = 8;
const ITEM_VERSION = 2;
/** Offsets and lengths take four bytes, and there is no base. */
const PLACE_SIZES = 0x4400;

const short = (value: number): Bytes => bigEndian(value, 2);
const long = (value: number): Bytes => bigEndian(value, 4);

function box(type: string, ...parts: Parts): Bytes {
  const content = joined(...parts);
  return joined(long(BOX_HEAD_BYTES + content.length), ascii(type), content);
}

function versionedBox(type: string, version: number, ...parts: Parts): Bytes {
  return box(type, [version, 0, 0, 0], ...parts);
}

/** What follows the version and the flags. With neither set, ids take two bytes and indices one, as encoders write. */
function plainContent(parent: Uint8Array | undefined, type: string): Uint8Array {
  const content = boxIn(parent, type);
  if (content && viewOf(content).getUint32(0) !== 0) {
    throw new AmbrotypeError('unsupported', `metadata cannot be put into an AVIF whose box '${type}' has this form`);
  }
  return content?.subarray(VERSION_BYTES) ?? new Uint8Array();
}

function placesBox(items: readonly Item[], start: number): Bytes {
  let at = start;
  const places = items.map(({ id, data }) => {
    const place = joined(short(id), short(0), short(1), long(at), long(data.length));
    at += data.length;
    return place;
  });
  return versionedBox('iloc', 0, short(PLACE_SIZES), short(items.length), ...places);
}

function kindsBox(meta: Uint8Array, added: readonly Description[]): Bytes {
  const old = new Fields(plainContent(meta, 'iinf'));
  const entries = added.map(({ id, kind }) => versionedBox('infe', ITEM_VERSION, short(id), short(0), ascii(kind)));
  return versionedBox('iinf', 0, short(old.next(2) + added.length), old.rest, ...entries);
}

function referencesBox(meta: Uint8Array, added: readonly Description[]): Uint8Array {
  const describing = added.map(({ id }) => box('cdsc', short(id), short(1), short(primaryItem(meta))));
  const references = joined(plainContent(meta, 'iref'), ...describing);
  return references.length > 0 ? versionedBox('iref', 0, references) : references;
}

function propertiesBox(meta: Uint8Array, profile: Uint8Array | undefined): Bytes {
  const old = boxIn(meta, 'iprp') ?? new Uint8Array();
  if (!profile) return box('iprp', old);
  const properties = boxIn(old, 'ipco') ?? new Uint8Array();
  const profileIndex = [...boxesIn(properties)].length + 1;
  const fields = new Fields(plainContent(old, 'ipma'));
  const uses = Array.from({ length: fields.next(4) }, () => {
    const id = fields.next(2);
    const indices = Array.from({ length: fields.next(1) }, () => fields.next(1));
    if (id === primaryItem(meta)) indices.push(profileIndex);
    return joined(short(id), [indices.length], indices);
  });
  const container = box('ipco', properties, box('colr', ascii('prof'), profile));
  return box('iprp', container, versionedBox('ipma', 0, long(uses.length), ...uses));
}

function descriptionsOf({ exif, xmp, resolution }: Labels): Omit<Description, 'id'>[] {
  const block = exifBlock(exif, resolution);
  return [
    // EXIF starts with how far on its TIFF header is.
    ...(block ? [{ kind: 'Exif\0', data: joined(long(0), block) }] : []),
    ...(xmp ? [{ kind: 'mime\0application/rdf+xml\0', data: xmp }] : []),
  ];
}

export function labelAvif(file: Uint8Array, labels: Labels): Uint8Array {
  const descriptions = descriptionsOf(labels);
  if (descriptions.length === 0 && !labels.profile) return file;

  const meta = plainContent(file, 'meta');
  const ids = [...itemTypes(meta).keys()];
  const added = descriptions.map((each, index) => ({ ...each, id: Math.max(...ids) + 1 + index }));
  const pictures = ids.map((id) => ({ id, data: dataOf(file, meta, id) ?? new Uint8Array() }));
  const items = [...added, ...pictures];
  const replaced = ['iloc', 'iinf', 'iref', 'iprp', 'idat'];
  const kept = [...boxesIn(meta)].flatMap(({ type, content }) => (replaced.includes(type) ? [] : [box(type, content)]));
  const lists = [kindsBox(meta, added), referencesBox(meta, added), propertiesBox(meta, labels.profile?.bytes)];
  const brands = box('ftyp', boxIn(file, 'ftyp') ?? []);
  const headFor = (start: number): Bytes =>
    joined(brands, versionedBox('meta', 0, ...kept, placesBox(items, start), ...lists));
  const head = headFor(headFor(0).length + BOX_HEAD_BYTES);
  return joined(head, box('mdat', allJoined(items.map(({ data }) => data))));
}
