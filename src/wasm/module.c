// The sections of a module.
#include "wasm/select.h"
#include "wasm/wasm.h"

enum {
  SECTION_CUSTOM,
  SECTION_TYPE,
  SECTION_IMPORT,
  SECTION_FUNCTION,
  SECTION_EXPORT = 7,
  SECTION_CODE = 10
};
enum { KIND_FUNCTION = 0, KIND_MEMORY = 2, FUNCTION_TYPE = 0x60, FUNCTION_NAMES = 1 };
enum { HAS_MAXIMUM = 1, IS_SHARED = 2, MAX_PAGES = 65536 };

static void append_name(Compiler *c, Text *out, const char *name) {
  append_unsigned(c, out, strlen(name));
  append_bytes(c, out, name, (int)strlen(name));
}

static void append_section(Compiler *c, Text *out, int id, Text content) {
  append_byte(c, out, id);
  append_unsigned(c, out, (uint64_t)content.count);
  append_bytes(c, out, content.items, content.count);
}

static Text counted(Compiler *c, int count) {
  Text text = {0};
  append_unsigned(c, &text, (uint64_t)count);
  return text;
}

// Each function has the type with its own index.
static Text types_of(const Backend *b) {
  static const uint8_t reserve[] = {FUNCTION_TYPE, 2, WASM_I32, WASM_I32, 1, WASM_I32};
  static const uint8_t record[] = {FUNCTION_TYPE, 1, WASM_I32, 0};
  Compiler *c = b->c;
  Text types = counted(c, b->first_function_index + b->functions.count);
  if (b->first_function_index > RESERVE_FUNCTION) append_bytes(c, &types, reserve, COUNT(reserve));
  if (b->first_function_index > RECORD_FUNCTION) append_bytes(c, &types, record, COUNT(record));
  for (int i = 0; i < b->functions.count; i++) {
    const Code *code = b->functions.items[i];
    append_byte(c, &types, FUNCTION_TYPE);
    append_unsigned(c, &types, (uint64_t)code->parameters.count);
    for (int k = 0; k < code->parameters.count; k++)
      append_byte(c, &types, (int)code->parameters.items[k]->type);
    append_byte(c, &types, code->result != WASM_VOID);
    if (code->result != WASM_VOID) append_byte(c, &types, (int)code->result);
  }
  return types;
}

static Text imports_of(const Backend *b, bool has_shared_memory) {
  Compiler *c = b->c;
  Text imports = counted(c, 1 + b->first_function_index);
  append_name(c, &imports, "env");
  append_name(c, &imports, "memory");
  append_byte(c, &imports, KIND_MEMORY);
  append_byte(c, &imports, HAS_MAXIMUM | (has_shared_memory ? IS_SHARED : 0));
  append_unsigned(c, &imports, 0);
  append_unsigned(c, &imports, MAX_PAGES);
  for (int i = 0; i < b->first_function_index; i++) {
    append_name(c, &imports, "env");
    append_name(c, &imports, i == RESERVE_FUNCTION ? "reserve" : "record");
    append_byte(c, &imports, KIND_FUNCTION);
    append_unsigned(c, &imports, (uint64_t)i);
  }
  return imports;
}

// So that a profile names the stages.
static Text names_of(const Backend *b) {
  Compiler *c = b->c;
  Text names = counted(c, b->functions.count);
  for (int i = 0; i < b->functions.count; i++) {
    append_unsigned(c, &names, (uint64_t)b->first_function_index + (uint64_t)i);
    append_name(c, &names, b->functions.items[i]->name);
  }
  Text section = {0};
  append_name(c, &section, "name");
  append_section(c, &section, FUNCTION_NAMES, names);
  return section;
}

Text encode_module(Compiler *c, const Module *module, bool has_shared_memory) {
  static const uint8_t header[] = {0, 'a', 's', 'm', 1, 0, 0, 0};
  Backend b = {c, module, .first_function_index = (module->frame != NULL) + module->records};
  Text exports = counted(c, module->exports.count);
  for (int i = 0; i < module->exports.count; i++) {
    append_name(c, &exports, module->exports.items[i].name);
    append_byte(c, &exports, KIND_FUNCTION);
    append_unsigned(c, &exports, (uint64_t)b.first_function_index + (uint64_t)b.functions.count);
    select_export(&b, &module->exports.items[i]);
  }
  Text functions = counted(c, b.functions.count);
  Text bodies = counted(c, b.functions.count);
  for (int i = 0; i < b.functions.count; i++) {
    append_unsigned(c, &functions, (uint64_t)b.first_function_index + (uint64_t)i);
    encode_code(b.functions.items[i], &bodies);
  }

  Text out = {0};
  append_bytes(c, &out, header, COUNT(header));
  append_section(c, &out, SECTION_TYPE, types_of(&b));
  append_section(c, &out, SECTION_IMPORT, imports_of(&b, has_shared_memory));
  append_section(c, &out, SECTION_FUNCTION, functions);
  append_section(c, &out, SECTION_EXPORT, exports);
  append_section(c, &out, SECTION_CODE, bodies);
  append_section(c, &out, SECTION_CUSTOM, names_of(&b));
  return out;
}
