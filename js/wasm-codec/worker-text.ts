/** That of worker.ts, compiled. The build puts it here: see scripts/lib/bundle.mjs. */
export declare const WORKER_TEXT: string;
