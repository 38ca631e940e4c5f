// What cells become, in small and large files, and that written cells come back.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <random>

#include "support/files.h"
#include "table/notes.h"
#include "table/reading.h"
#include "tussock/csv_writer.h"

namespace tussock::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(TableValues, TheUsualSpellingsOfMissingAreMissing) {
  for (const std::string missing : {"", "NA", "n/a", "NaN", "nan", "?", "null", "NULL", "#N/A", "\"\""}) {
    EXPECT_EQ(shown(fmt::format("x,t,y\n1,a,1\n{0},{0},2\n", missing)), "x t y | 1 <a> 1 | nan nan 2")
        << missing;
  }
  EXPECT_EQ(shown("x,t\n1,low\nNone,None\n-,-\n2,low\n"), "x t | 1 <low> | nan <None> | nan <-> | 2 <low>");
  EXPECT_EQ(shown("x\n1\n\"\"\n\n2\n"), "x | 1 | nan | 2");
}

TEST(TableValues, NumbersRoundThroughDoubleAsAnArrayDoes) {
  // Just above the midpoint of two floats, but a double lands on the midpoint, which rounds down to even.
  EXPECT_EQ(shown("x\n1.000000059604644775390625000001\n"), "x | 1");
  EXPECT_EQ(shown("x\n1e39\n-1e999\n1e-999\n-Inf\n"), "x | inf | -inf | 0 | -inf");
}

TEST(TableValues, StrayTextAmongNumbersIsAnError) {
  EXPECT_THAT(
      error_of([] { read_all(TableFile(case_file("csv_header"))); }),
      HasSubstr(":4: column \"a\": \"abc\" is not a number; pass --categorical a if it is a category"));
}

TEST(TableValues, TheWholeColumnDecidesWhetherItIsNumeric) {
  const auto table_of = [](const char* first, const char* later) {
    std::string text = "x,y\n";
    for (int row = 0; row < 1000; ++row) text += fmt::format("{},0\n", row < 300 ? first : later);
    return text;
  };
  EXPECT_THAT(read_all(file_of(table_of("1", "a"))).features[0].categories, ElementsAre("1", "a"));
  EXPECT_THAT(read_all(file_of(table_of("", "a"))).features[0].categories, ElementsAre("a"));
  EXPECT_THAT(shown(table_of("a", "1")), HasSubstr("t.csv:2: column \"x\": \"a\" is not a number"));
}

TEST(TableValues, ColumnsAreKeptExactlyAsTextOrNotAtAll) {
  const std::vector uses = {ColumnUse::exact, ColumnUse::exact, ColumnUse::text, ColumnUse::skip};
  const Table table = file_of(
                          "ns,s,run,id\n1700000000123456789,1700000000.001,10,1\n"
                          "1700000000123456790,,9,\xff\n-5,2,b,3\n0,3,,4\n")
                          .read(uses);
  EXPECT_THAT(table.exact.at(0).integers, ElementsAre(1700000000123456789, 1700000000123456790, -5, 0));
  EXPECT_THAT(table.exact.at(1).values, ElementsAre(1700000000.001, ::testing::IsNan(), 2, 3));
  EXPECT_TRUE(table.exact.at(1).integers.empty());
  EXPECT_THAT(table.text.at(2).names, ElementsAre("9", "10", "b"));
  EXPECT_THAT(table.text.at(2).codes, ElementsAre(1, 0, 2, TextColumn::kMissing));
  EXPECT_EQ(table.values.rows, 4);
}

TEST(TableValues, DatesAreNanosecondsSince1970) {
  const auto read = [](const std::string& cell) {
    const std::vector uses = {ColumnUse::date, ColumnUse::skip};
    return file_of("at;x\n" + cell + ";1\n").read(uses).exact.at(0).integers.at(0);
  };
  // `date -ud 2024-02-29T23:59:58Z +%s` prints 1709251198.
  for (const char* cell : {"2024-02-29T23:59:58.25Z", "2024-02-29 23:59:58,250", "2024/2/29 23:59:58:250",
                           "2024-03-01T05:29:58.25+05:30", "2024-02-29 15:59:58.250000000999 -0800"}) {
    EXPECT_EQ(read(cell), 1'709'251'198'250'000'000) << cell;
  }
  EXPECT_EQ(read("1:02:03.000000004"), 3'723'000'000'004);
  for (const char* cell : {"2023-02-29T00:00:00", "2024-02-29", "01/02/2024 10:00:00", "24:00:00", "59:58.2"})
    EXPECT_THAT(error_of([&] { read(cell); }), HasSubstr("t.csv:2: column \"at\"")) << cell;
}

TEST(TableValues, StrayTextCanBeReportedInsteadOfRefused) {
  std::string strays;
  const Table table =
      file_of("x\n1\nfast\n3\n").read(std::vector{ColumnUse::feature}, {}, notes_into(strays));
  EXPECT_THAT(table.values.values, ElementsAre(1, ::testing::IsNan(), 3));
  EXPECT_THAT(strays, HasSubstr("t.csv:3: column \"x\": \"fast\" is not a number"));
}

TEST(TableValues, IntegersThatFloat32MergesAreNoted) {
  std::string notes;
  read_all(file_of("x,y\n1700000000,1e30\n16777216,0.1\n"), notes_into(notes));
  EXPECT_EQ(notes, "");
  read_all(TableFile(case_file("large_int")), notes_into(notes));
  EXPECT_THAT(notes, AllOf(HasSubstr(":22: column \"x\""), HasSubstr("1700000000"), HasSubstr("128 apart")));
}

TEST(TableValues, AColumnIsChosenByNameInAnyCaseByPositionOrAsLast) {
  const TableFile file = file_of("Speed,1,v,V,twice,twice\n1,2,3,4,5,6\n");
  EXPECT_EQ(file.column("SPEED"), 0);
  EXPECT_EQ(file.column("1"), 1);
  EXPECT_EQ(file.column("3"), 2);
  EXPECT_EQ(file.column("V"), 3);
  EXPECT_EQ(file.column("last"), 5);
  EXPECT_THAT(error_of([&] { file.column("Sped"); }), HasSubstr("did you mean \"Speed\"?"));
  EXPECT_THAT(error_of([&] { file.column("7"); }), HasSubstr("from 1 to 6"));
  EXPECT_THAT(error_of([&] { file.column("twice"); }), HasSubstr("columns 5 and 6"));
}

TEST(TableValues, ALargeFileWithLineBreaksInCellsReadsTheSameOnAnyThreads) {
  // Most line breaks are inside quotes and look like rows, so most chunks start at a wrong guess.
  constexpr std::size_t kRows = 30'000;
  std::mt19937 generator(1);
  std::string text = "row,note\n";
  std::vector<std::string> notes;
  std::vector<std::size_t> lines;
  for (std::size_t row = 0, line = 2; row < kRows; ++row) {
    const std::size_t breaks = generator() % 40;
    std::string note = fmt::format("n{}", generator() % 50);
    for (std::size_t count = 0; count < breaks; ++count) note += "\n12345,xy";
    const bool gap = generator() % 9 == 0;
    text += fmt::format("{},\"{}\"\n{}", row, note, gap ? "\n" : "");
    notes.push_back(note);
    lines.push_back(line);
    line += breaks + (gap ? 2 : 1);
  }
  const ScratchFolder folder;
  const auto path = folder.write("large.csv", text);
  const auto damaged = folder.write("damaged.csv", text + "fast,a\n" + text.substr(9) + "slow,a\n");
  for (const int threads : {1, 2, 7}) {
    const Table table = read_all(TableFile(path, {.threads = threads}));
    ASSERT_EQ(table.values.rows, kRows);
    EXPECT_TRUE(std::ranges::is_sorted(table.features[1].categories));
    for (std::size_t row = 0; row < kRows; ++row) {
      ASSERT_EQ(table.values(row, 0), row);
      ASSERT_EQ(table.features[1].categories.at(table.values(row, 1)), notes[row]);
      ASSERT_EQ(table.lines.line(row), lines[row]);
    }
    EXPECT_THAT(error_of([&] { read_all(TableFile(damaged, {.threads = threads})); }),
                HasSubstr(fmt::format(":{}: column \"row\": \"fast\"", std::ranges::count(text, '\n') + 1)));
  }
}

TEST(CsvWriter, WritesShortDigitsAndKeepsTextFromBeingAFormula) {
  std::string text;
  CsvWriter writer([&](std::string_view bytes) { text += bytes; });
  for (const char* cell : {"-1", "+0.5", "=1+2", "@x", "-a", "a,\"b\""}) writer.text(cell);
  writer.number(0.1F);
  writer.number(NAN);
  writer.number(1700000000.001);
  writer.value({"gait", {"walk", "run"}}, 1);
  writer.end_row();
  writer.flush();
  EXPECT_EQ(text, "-1,+0.5,'=1+2,'@x,'-a,\"a,\"\"b\"\"\",0.1,,1700000000.001,run\n");
}

TEST(CsvWriter, WhatItWritesReadsBack) {
  const std::vector<std::string> names = {"=A1", "'=A1", "-1", "a;b", "two\nlines", "#1", "\"q\"", "żwir"};
  std::mt19937 generator(2);
  // The shortest digits of this float round to its neighbour by way of a double.
  std::vector<float> values = {std::bit_cast<float>(0x15ae43fdU)};
  while (values.size() < 20'000) {
    const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(generator()));
    if (std::isfinite(value)) values.push_back(value);
  }
  const ScratchFolder folder;
  FileWriter file(folder.path() / "out.csv");
  CsvWriter writer(file);
  for (const char* name : {"#name", "=x"}) writer.text(name);
  writer.end_row();
  for (std::size_t row = 0; row < values.size(); ++row) {
    writer.text(names[row % names.size()]);
    writer.number(values[row]);
    writer.end_row();
  }
  for (int column = 0; column < 2; ++column) writer.number(NAN);
  writer.end_row();
  writer.flush();
  file.commit();

  const Table table = read_all(TableFile(folder.path() / "out.csv"));
  EXPECT_EQ(table.features[0].name + table.features[1].name, "#name=x");
  ASSERT_EQ(table.values.rows, values.size() + 1);
  for (std::size_t row = 0; row < values.size(); ++row) {
    ASSERT_EQ(table.features[0].categories.at(table.values(row, 0)), names[row % names.size()]);
    ASSERT_EQ(table.values(row, 1), values[row]);
  }
}

}  // namespace
}  // namespace tussock::testing
