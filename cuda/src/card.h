// A real card, or in a build without nvcc the reason that there is none.
#pragma once

#include <map>
#include <string>

#include "device.h"

namespace tussock::cuda {

struct KernelTime {
  std::size_t launches = 0;
  double milliseconds = 0;
};

/// By kernel name.
using Profile = std::map<std::string, KernelTime>;

/// With a profile, every launch is timed by itself and no graph is used, which slows the whole.
std::unique_ptr<Device> open_card(int card, Profile* profile = nullptr);

int count_cards();

std::string card_name(int card);

/// The __global__ function that runs the kernel, which it takes as its one argument.
const void* entry_point(const Kernel& kernel);

}  // namespace tussock::cuda
