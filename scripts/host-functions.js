// Tells Emscripten's linker what js/compiler/imports.ts gives the compiler, so that any other unknown name is an error.
/* global mergeInto, LibraryManager */
mergeInto(LibraryManager.library, {
  read_number: function () {},
  write_number: function () {},
  milliseconds_now: function () {},
});
