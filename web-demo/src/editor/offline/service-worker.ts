// Keeps the editor's files, so that it goes on working when the network is gone. An export starts a new worker, and
// the library loads its parts at first need: neither could rely on what the page has fetched so far.

interface ExtendableEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

interface FetchEvent extends Event {
  readonly request: Request;
  respondWith(response: Promise<Response>): void;
}

declare const self: {
  readonly registration: ServiceWorkerRegistration;
  readonly clients: { claim(): Promise<void> };
  oninstall: (event: ExtendableEvent) => void;
  onactivate: (event: ExtendableEvent) => void;
  onfetch: (event: FetchEvent) => void;
};
/** The build puts the list here. The page is first, and each of the others has a hash of its contents in its name. */
declare const FILES: readonly string[];

const { scope } = self.registration;
const urls = FILES.map((file) => new URL(file, scope).href);
const openCache = (): Promise<Cache> => caches.open(`ambrotype.editor ${scope}`);
const cached = async (url: string): Promise<Response | undefined> =>
  (await openCache()).match(url, { ignoreSearch: true, ignoreVary: true });

/** A new version takes over only when the last tab of the old one has closed, so none still needs what goes here. */
async function takeOver(): Promise<void> {
  const cache = await openCache();
  for (const request of await cache.keys()) if (!urls.includes(request.url)) await cache.delete(request);
  // Firefox would wait for the pool's workers, which sleep outside their event loops, and hold back every request.
  void self.clients.claim();
}

async function networkFirst(request: Request): Promise<Response> {
  return fetch(request).catch(async () => (await cached(request.url)) ?? Response.error());
}

async function cacheFirst(request: Request): Promise<Response> {
  return (await cached(request.url).catch(() => undefined)) ?? fetch(request);
}

self.oninstall = (event) => {
  event.waitUntil(openCache().then((cache) => cache.addAll(urls)));
};
self.onactivate = (event) => {
  event.waitUntil(takeOver());
};
self.onfetch = (event) => {
  const { request } = event;
  if (request.url.startsWith(urls[0])) event.respondWith(networkFirst(request));
  else if (request.url.startsWith(`${scope}assets/`)) event.respondWith(cacheFirst(request));
};

export {};
