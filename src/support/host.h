// What the wasm build asks of js/compiler/imports.ts, where libc's own would be a download of 12
// KB.
#ifndef SUPPORT_HOST_H
#define SUPPORT_HOST_H

// The largest double has 309 digits before its point.
enum { MAX_NUMBER_BYTES = 352 };

#ifdef __wasm__
#define FROM_HOST(name) __attribute__((import_module("env"), import_name(#name))) name
#else
#define FROM_HOST(name) name
#endif

// The double nearest to a decimal number.
double FROM_HOST(read_number)(const char *text);
// Writes as "%.*f" or "%.*g" does, by the conversion's letter, and gives the length.
int FROM_HOST(write_number)(char *text, char conversion, int precision, double value);
double FROM_HOST(milliseconds_now)(void);

#endif
