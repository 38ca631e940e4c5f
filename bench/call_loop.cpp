// Makes calls that Python has prepared, so that a C function is timed without ctypes and without linking it.
#include <cstddef>
#include <cstdint>

using Word = std::uintptr_t;

/// On x86-64 and aarch64 a function of up to seven integers or pointers can be called as one of exactly
/// seven.
using Function = int (*)(Word, Word, Word, Word, Word, Word, Word);

extern "C" void call_each(Function function, const Word (*calls)[7], std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const Word* words = calls[at];
    function(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
  }
}
