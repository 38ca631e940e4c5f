// The suites on a real card. They skip where there is none, unless TUSSOCK_REQUIRE_DEVICE is set.
#include "card.h"

#include <gmock/gmock.h>

#include "cuda/same_bytes.h"
#include "support/errors.h"
#include "tussock/cuda.h"

namespace tussock::testing {
namespace {

cuda::OpenDevice first_card(unsigned /*seed*/) {
  return [] { return cuda::open_card(0); };
}

INSTANTIATE_TEST_SUITE_P(Card, OnBackend, ::testing::Values(+[] { return open_cuda(); }));
INSTANTIATE_TEST_SUITE_P(Card, SameBytes, ::testing::Values(DeviceUnderTest{first_card, 20'000}));

TEST(Card, OneThatDoesNotExistIsAnErrorThatNamesTheCause) {
  EXPECT_THAT(error_of([] { open_cuda(999); }),
              ::testing::ContainsRegex("no card cuda:999|no NVIDIA driver|no CUDA card|built without CUDA"));
}

}  // namespace
}  // namespace tussock::testing
