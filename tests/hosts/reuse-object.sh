#!/bin/sh
# CMake puts this before each call of the C compiler. Where BUILT_OBJECTS has the file that the call would make,
# it copies that instead.
previous=
for argument in "$@"; do
  if [ "$previous" = -o ] && [ -f "$BUILT_OBJECTS/$argument" ]; then
    exec cp "$BUILT_OBJECTS/$argument" "$argument"
  fi
  previous=$argument
done
exec "$@"
