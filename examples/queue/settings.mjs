// What the workers and the submitter must agree on.

export const QUEUE = 'photos';

export function quit(message) {
  console.error(message);
  process.exit(2);
}

const { REDIS_URL: url = '' } = process.env;
if (!/^rediss?:\/\/./.test(url)) quit('Set REDIS_URL to the address of your Redis, as redis://HOST:PORT');
export const connection = { url };

/** BullMQ goes on trying to connect. */
export function reportError(error) {
  console.error(`Redis: ${error.message || error.code}`);
}
