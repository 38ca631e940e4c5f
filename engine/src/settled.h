#pragma once

#include "core/portable.h"

namespace tussock {

/// The same integer or pointer, in a register. It keeps the compiler from rearranging the arithmetic around
/// it, which in the tightest loops costs instructions for what an addressing mode or a carry does for
/// nothing.
template <class T>
TUSSOCK_INLINE T settled(T value) {
  asm("" : "+r"(value));
  return value;
}

}  // namespace tussock
