// Only JPEG and TIFF have a place for IPTC's binary records. Other files get them as XMP, by IPTC's own mapping.

import { APPLICATION_RECORD, type Dataset } from '../iptc.js';

export interface Property {
  readonly namespace: string;
  readonly name: string;
  /** The kind of RDF's list that holds the values, if it is not one plain text. */
  readonly list?: 'Alt' | 'Bag' | 'Seq';
  readonly values: readonly string[];
}

export const DUBLIN_CORE = 'http://purl.org/dc/elements/1.1/';
export const PHOTOSHOP = 'http://ns.adobe.com/photoshop/1.0/';
export const IPTC_CORE = 'http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/';
const DATE = 55;

/** By the number of the dataset. */
const PROPERTIES: readonly (readonly [number, string, string, Property['list']?])[] = [
  [5, DUBLIN_CORE, 'title', 'Alt'],
  [25, DUBLIN_CORE, 'subject', 'Bag'],
  [40, PHOTOSHOP, 'Instructions'],
  [DATE, PHOTOSHOP, 'DateCreated'],
  [80, DUBLIN_CORE, 'creator', 'Seq'],
  [85, PHOTOSHOP, 'AuthorsPosition'],
  [90, PHOTOSHOP, 'City'],
  [92, IPTC_CORE, 'Location'],
  [95, PHOTOSHOP, 'State'],
  [100, IPTC_CORE, 'CountryCode'],
  [101, PHOTOSHOP, 'Country'],
  [103, PHOTOSHOP, 'TransmissionReference'],
  [105, PHOTOSHOP, 'Headline'],
  [110, PHOTOSHOP, 'Credit'],
  [115, PHOTOSHOP, 'Source'],
  [116, DUBLIN_CORE, 'rights', 'Alt'],
  [120, DUBLIN_CORE, 'description', 'Alt'],
  [122, PHOTOSHOP, 'CaptionWriter'],
];
// eslint-disable-next-line no-control-regex -- XML cannot hold these.
const NOT_XML = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;

/** Many programs write UTF-8 and do not say so. The others write Windows' Latin 1. */
function decoded(value: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(value);
  } catch {
    return new TextDecoder('windows-1252').decode(value);
  }
}

function textOf({ number, value }: Dataset): string {
  const text = decoded(value).replace(NOT_XML, '');
  return number === DATE ? text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3') : text;
}

export function propertiesOfIptc(datasets: readonly Dataset[]): Property[] {
  return PROPERTIES.flatMap(([wanted, namespace, name, list]) => {
    const texts = datasets
      .filter(({ record, number }) => record === APPLICATION_RECORD && number === wanted)
      .map(textOf);
    const values = list === 'Bag' || list === 'Seq' ? texts : texts.slice(0, 1);
    return values.length > 0 ? { namespace, name, list, values } : [];
  });
}
