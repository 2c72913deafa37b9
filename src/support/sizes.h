// Sizes on which the scheduler, lowering and the back end must agree.
#ifndef SUPPORT_SIZES_H
#define SUPPORT_SIZES_H

enum {
  VECTOR_BYTES = 16,
  VECTOR_BITS = 128,
  MAX_CHANNELS = 4,        // a dimension up to this long may be the channels of a pixel
  MAX_SWIZZLED_BYTES = 64, // a table up to this long is looked up in registers
};

#endif
