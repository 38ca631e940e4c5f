#include "tussock/recording.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/errors.h"
#include "support/files.h"

namespace tussock {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using testing::error_of;
using ::testing::Field;
using ::testing::HasSubstr;

class Recordings : public ::testing::Test {
 protected:
  std::vector<Recording> read(std::string_view text, const RecordingOptions& options = {}) const {
    return read_recordings(folder.write("log.csv", text), options);
  }
  std::int64_t first_step(std::string_view text, const RecordingOptions& options = {}) const {
    const std::vector<std::int64_t> stamps = read(text, options)[0].streams[0].stamps;
    return stamps[1] - stamps[0];
  }

  testing::ScratchFolder folder;
};

TEST_F(Recordings, IntegerNanosecondsStayExact) {
  const std::vector<std::int64_t> stamps =
      read_recordings(testing::case_file("imu_ns_time"))[0].streams[0].stamps;
  ASSERT_EQ(stamps.size(), 50);
  EXPECT_EQ(stamps[0], 1700000000123456789);
  for (std::size_t row = 1; row < stamps.size(); ++row) EXPECT_EQ(stamps[row] - stamps[row - 1], 2'500'001);
}

TEST_F(Recordings, TheClocksUnitFollowsFromItsNameStepsOrDate) {
  EXPECT_EQ(first_step("time,az\n0,1\n0.01,2\n"), 10'000'000);
  EXPECT_EQ(first_step("time,az\n0,1\n10,2\n"), 10'000'000);
  EXPECT_EQ(first_step("Time (ms),az\n0,1\n0.5,2\n"), 500'000);
  EXPECT_EQ(first_step("Time (min),az\n0,1\n0.0005,2\n"), 30'000'000);
  EXPECT_EQ(first_step("stamp,az\n1700000000000,1\n1700000000001,2\n"), 1'000'000);
}

TEST_F(Recordings, ADoubtfulClockNamesTheOptionThatSettlesIt) {
  EXPECT_THAT(error_of([&] { read("time,az\n0,1\n1,2\n"); }), HasSubstr("--time-unit"));
  EXPECT_EQ(first_step("time,az\n0,1\n1,2\n", {.time_unit = "ms"}), 1'000'000);
  EXPECT_THAT(error_of([&] { read("ax,az\n0,1\n1,2\n"); }), AllOf(HasSubstr("--time"), HasSubstr("--rate")));
  EXPECT_EQ(first_step("ax,az\n0,1\n1,2\n", {.rate = 50}), 20'000'000);
}

TEST_F(Recordings, BadCellsAreNamedByLineAndColumn) {
  EXPECT_THAT(error_of([&] { read("t,az\n0,1\n0.1,inf\n0.2,1\n"); }), HasSubstr("log.csv:3: column \"az\""));
  EXPECT_THAT(error_of([&] { read("t,az\n0,1\n,1\n0.2,1\n"); }), HasSubstr("log.csv:3: column \"t\""));
  EXPECT_THAT(error_of([&] { read("t,az\n5,1\n5.1,1\n0,1\n0.1,1\n"); }),
              HasSubstr("log.csv:4: column \"t\": the clock goes back by 5.1 s"));
}

TEST_F(Recordings, CountersIdsAndClocksAreChannelsOnlyOnRequest) {
  std::string text = "time,header.stamp,seq,robot_id,n,frame,speed (m/s)\n";
  for (int row = 0; row < 20; ++row)
    text += fmt::format("0.{0:02},7.{0:02},{0},3,{0},base,{1}\n", row, row % 3);
  EXPECT_THAT(read(text)[0].streams[0].channels, ElementsAre(Field(&Channel::name, "speed (m/s)")));
  EXPECT_THAT(read(text, {.channels = {"N"}})[0].streams[0].channels,
              ElementsAre(Field(&Channel::name, "n")));
}

TEST_F(Recordings, ALogIsCutWhereItsLabelChanges) {
  const auto recordings = read("t,az,label\n0,1,ice\n0.1,2,Ice\n0.2,3,\n0.3,4,snow\n0.4,5,ice\n");
  EXPECT_THAT(recordings, ElementsAre(Field(&Recording::label, "ice"), Field(&Recording::label, "snow"),
                                      Field(&Recording::label, "ice")));
  EXPECT_THAT(recordings[0].streams[0].channels[0].values, ElementsAre(1, 2));
  EXPECT_EQ(recordings[1].name, "log:5");
}

TEST_F(Recordings, FilesWithOneNumberAreStreamsOnlyIfTheirColumnsDiffer) {
  folder.write("ice/imu_1.csv", "t,az\n0,1\n0.1,2\n");
  folder.write("ice/pro_1.csv", "t,speed\n0,1\n0.5,2\n");
  folder.write("ice/._imu_1.csv", "not a table");
  folder.write("snow/monday_1.csv", "t,az\n0,1\n0.1,2\n");
  folder.write("snow/tuesday_1.csv", "AZ,T\n1,0\n2,0.1\n");
  const std::vector<Recording> recordings = read_recordings(folder.path());
  EXPECT_THAT(recordings,
              ElementsAre(Field(&Recording::name, "ice/1"), Field(&Recording::name, "snow/monday_1"),
                          Field(&Recording::name, "snow/tuesday_1")));
  EXPECT_EQ(recordings[0].streams.size(), 2);
}

TEST_F(Recordings, StreamsWithoutClocksAreNotAssumedToShareARate) {
  folder.write("ice/imu_1.csv", "az\n1\n2\n1\n2\n");
  folder.write("ice/pro_1.csv", "speed\n1\n2\n");
  EXPECT_THAT(error_of([&] { read_recordings(folder.path(), {.rate = 100}); }),
              HasSubstr("cannot be aligned"));
}

TEST_F(Recordings, TheLabelsOfSeriesMayBeInAnyColumn) {
  for (const char* labels :
       {"kind,group_id,series_id\nwood,2,5\n", "series_id,surface,checked\n5,wood,yes\n"}) {
    const RecordingOptions options{.rate = 1, .series = true, .labels = folder.write("y.csv", labels)};
    EXPECT_EQ(read("series_id,az\n5,1\n5,2\n", options).at(0).label, "wood") << labels;
  }
}

TEST_F(Recordings, ALogWithoutRowsSaysSo) {
  EXPECT_THAT(error_of([&] { read("time,az\n"); }), HasSubstr("there are no rows"));
}

TEST_F(Recordings, SeriesTakeTheirLabelAndRecordingById) {
  const RecordingOptions options{
      .rate = 1,
      .series = true,
      .labels = folder.write("y.csv", "series_id,group_id,surface\n8,2,wood\n5,1,tile\n")};
  const auto recordings = read("series_id,az\n5,1\n5,2\n8,3\n8,4\n", options);
  ASSERT_EQ(recordings.size(), 2);
  EXPECT_EQ(recordings[1].label, "wood");
  EXPECT_EQ(recordings[1].name, "2");
  EXPECT_THAT(error_of([&] { read("series_id,az\n5,1\n6,2\n", options); }),
              HasSubstr("series 6 has no label"));
  EXPECT_THAT(error_of([&] { read("series_id,az\n5,1\n8,2\n5,3\n", options); }), HasSubstr("log.csv:4"));
}

}  // namespace
}  // namespace tussock
