#include "tussock/split.h"

#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "support/errors.h"

namespace tussock {
namespace {

TEST(Split, NamesReadBack) {
  for (const char* name : {"recording", "random", "block:2.5", "group:day:1"}) {
    EXPECT_EQ(split_name(parse_split(name)), name);
  }
  for (const char* name : {"block", "block:0", "block:inf", "group:", "blocks:5", ""}) {
    EXPECT_THAT(testing::error_of([&] { parse_split(name); }), ::testing::HasSubstr("--split must be"));
  }
}

TEST(Split, SingleRowsGiveEachPartItsShareOfEachClass) {
  std::vector<std::uint32_t> units(110);
  std::iota(units.begin(), units.end(), 0);
  std::vector<float> classes(100, 0);
  classes.resize(110, 1);
  const std::vector<std::uint32_t> parts = deal_units(units, classes, 2, std::vector{0.2, 0.8}, 1);
  EXPECT_EQ(std::count(parts.begin(), parts.begin() + 100, 0), 20);
  EXPECT_EQ(std::count(parts.begin() + 100, parts.end(), 0), 2);
  EXPECT_NE(parts, deal_units(units, classes, 2, std::vector{0.2, 0.8}, 2));
}

TEST(Split, UnitsStayWholeAndEveryPartGetsEveryClass) {
  std::vector<std::uint32_t> units;
  std::vector<float> classes;
  for (std::uint32_t unit = 0; unit < 18; ++unit) {
    units.insert(units.end(), 1 + unit * unit, unit);
    classes.resize(units.size(), static_cast<float>(unit % 3));
  }
  for (std::uint64_t key = 0; key < 20; ++key) {
    const std::vector<std::uint32_t> parts = deal_units(units, classes, 3, std::vector(5, 1.0), key);
    std::map<std::uint32_t, std::uint32_t> part_of_unit;
    std::map<std::pair<std::uint32_t, float>, int> counts;
    for (std::size_t row = 0; row < units.size(); ++row) {
      ASSERT_EQ(part_of_unit.emplace(units[row], parts[row]).first->second, parts[row]);
      ++counts[{parts[row], classes[row]}];
    }
    EXPECT_EQ(counts.size(), 5 * 3);
  }
}

}  // namespace
}  // namespace tussock
