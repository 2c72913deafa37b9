// Tells Emscripten's linker what js/compiler/binding.ts gives the compiler, so that any other unknown name is an error.
/* global mergeInto, LibraryManager */
mergeInto(LibraryManager.library, { read_number: function () {} });
