/** The development server has no service worker, nor has a page without TLS. The editor then needs the network. */
export function keepForOffline(): void {
  if (!import.meta.env.PROD || !('serviceWorker' in navigator)) return;
  navigator.serviceWorker.register('service-worker.js').catch((error: unknown) => {
    console.warn('The editor will need the network.', error);
  });
}
