// Tests that a device, emulated or real, gives the CPU's bytes.
#pragma once

#include <gtest/gtest.h>

#include "device.h"
#include "support/backend_suite.h"

namespace tussock::testing {

struct DeviceUnderTest {
  /// Throws a device Error if there is none. The seed is for an emulator's order of threads.
  cuda::OpenDevice (*open)(unsigned seed);
  std::size_t most_rows;
};

class SameBytes : public ::testing::TestWithParam<DeviceUnderTest> {
 protected:
  void SetUp() override {
    try {
      GetParam().open(0)();
    } catch (const Error& error) {
      if (std::getenv("TUSSOCK_REQUIRE_DEVICE") != nullptr) throw;
      GTEST_SKIP() << error.what();
    }
  }
};

}  // namespace tussock::testing
