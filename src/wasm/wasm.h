// Statements -> a WebAssembly module.
#ifndef WASM_WASM_H
#define WASM_WASM_H

#include "lower/stmt.h"

Text encode_module(Compiler *c, const Module *module, bool has_shared_memory);

#endif
