// How the runtime's functions cross to JavaScript. js/targets/wasm/instance.ts is the other side.
#ifndef AMBRO_RUNTIME_LINKAGE_H
#define AMBRO_RUNTIME_LINKAGE_H

#define EXPORT(name) __attribute__((export_name(#name))) name
#define IMPORT(name) __attribute__((import_module("env"), import_name(#name))) name

// Milliseconds on the calling thread's own clock.
double IMPORT(now)(void);

#endif
