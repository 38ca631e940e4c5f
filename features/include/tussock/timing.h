// How evenly a channel was sampled.
#pragma once

#include "tussock/windows.h"

namespace tussock {

struct Timing {
  double rate = 0;       ///< Hz, with gaps left out of the count; 0 for fewer than two samples.
  double seconds = 0;    ///< From the first sample to the last.
  Repairs repairs = {};  ///< What windowing it at that rate would mend.
};

Timing measure_timing(const Stream& stream, const Channel& channel);

}  // namespace tussock
