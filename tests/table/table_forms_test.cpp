// The ways in which one table can be saved.
#include <gmock/gmock.h>

#include "support/files.h"
#include "table/notes.h"
#include "table/reading.h"

namespace tussock::testing {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;

TEST(TableForms, EveryWayOfSavingGivesTheSameTable) {
  for (const char* text : {
           "x,y,gait\n0.5,-2,walk\n1.25,30,run\n",
           "x,y,gait\n0.5,-2,walk\n1.25,30,run",
           "\xef\xbb\xbfx,y,gait\r\n0.5,-2,walk\r\n1.25,30,run\r\n",
           "x,y,gait\r0.5,-2,walk\r1.25,30,run\r",
           "x\ty\tgait\n0.5\t-2\twalk\n1.25\t30\trun\n",
           "x;y;gait\n0,5;-2;walk\n1,25;30;run\n",
           "sep=;\nx;y;gait\n0,5;-2;walk\n1,25;30;run\n",
           "x|y|gait\n0.5|-2|walk\n1.25|30|run\n",
           "   x    y gait\n 0.5   -2 walk \n1.25   30  run\n",
           "x y gait\n0,5 -2 walk\n1,25 30 run\n",
           "x , y , gait\n 0.5 , -2 , walk \n1.25 ,\t30\u00a0, run\n",
           "\"x\",\"y\",\"gait\"\n\"0,5\",\"-2\", \"walk\"\n\"1,25\",\"30\",\"run\"\n",
           "x,y,gait\n.5,'-2','walk'\n125E-2,+30,'run'\n",
           "x,y,gait\n0.5,\u22122,walk\n1.25,30.,run\n",
           "x,y,gait\n0.5,(2),walk\n1.25,30,run\n",
           "x,y,gait,\n0.5,-2,walk,\n1.25,30,run,\n",
           "x,y,gait\n0.5,-2,walk,,\n1.25,30,run\n",
           "\n\nx,y,gait\n\n0.5,-2,walk\n,,\n\"\",\"\",\"\"\n  \n1.25,30,run\n\n",
           "Trial 3, north field\n\nx,y,gait\n0.5,-2,walk\n1.25,30,run\n",
           "Trial,,\nRate,100,\n,,\nx,y,gait\n0.5,-2,walk\n1.25,30,run\n",
           "// a, b, c\n# it's \"odd\nx,y,gait\n0.5,-2,walk\n# pause\n1.25,30,run\n",
           "# logger 2\n#x,y,gait\n0.5,-2,walk\n1.25,30,run\n",
           "# x y gait\n0.5 -2 walk\n1.25 30 run\n",
           "x,y,gait\n[m],-,\n0.5,-2,walk\n1.25,30,run\n",
       }) {
    EXPECT_EQ(shown(text), "x y gait | 0.5 -2 <walk> | 1.25 30 <run>") << text;
  }
}

TEST(TableForms, ColumnsWithoutAHeaderAreNamedByPosition) {
  EXPECT_EQ(shown("1,walk\n2,run\n"), "column1 column2 | 1 <walk> | 2 <run>");
  EXPECT_EQ(shown("#N/A,1\n2,3\n4,5\n"), "column1 column2 | nan 1 | 2 3 | 4 5");
  EXPECT_EQ(shown("0,5 1,5\n2,5 3,5\n"), "column1 column2 | 0.5 1.5 | 2.5 3.5");
  EXPECT_EQ(shown("Trial,,\n1,2,3\n4,5,6\n"), "column1 column2 column3 | 1 2 3 | 4 5 6");
  EXPECT_EQ(read_all(TableFile(case_file("csv_semicolon_decimal_comma"))).values.values,
            (std::vector<float>{1, 0.5, 2.25, 0, 1.5, 3.75}));
}

TEST(TableForms, DoubtfulHeadersAreDecidedAloudAndCanBeForced) {
  EXPECT_EQ(shown("cap,kind\nflat,a\nbell,a\n"), "cap kind | <flat> <a> | <bell> <a>");
  EXPECT_EQ(shown("flat,a\nbell,a\n"), "column1 column2 | <flat> <a> | <bell> <a>");
  EXPECT_EQ(shown("0,1,2\n0.5,1.5,2.5\n"), "0 1 2 | 0.5 1.5 2.5");
  EXPECT_EQ(shown("0,1,2\n3,4,5\n"), "column1 column2 column3 | 0 1 2 | 3 4 5");
  EXPECT_EQ(shown("450,460\n1,2\n", {.header = true}), "450 460 | 1 2");
  EXPECT_EQ(shown("a,b\nc,d\n", {.header = false}), "column1 column2 | <a> <b> | <c> <d>");
  EXPECT_THAT(shown("t,450,460\n1,2,3\n4,5,6\n"), AllOf(HasSubstr("t.csv:1:"), HasSubstr("--header")));
  std::string notes;
  read_all(file_of("Title\ncap,kind\nflat,a\nbell,a\n"), notes_into(notes));
  EXPECT_THAT(notes, AllOf(HasSubstr("t.csv:2: the table starts here"), HasSubstr("--no-header")));
}

TEST(TableForms, AHeaderOfNumbersIsKnownByTheNameAboveTheClasses) {
  EXPECT_EQ(shown("450,460,class\n1,2,a\n3,4,a\n"), "450 460 class | 1 2 <a> | 3 4 <a>");
  for (const char* doubtful : {"450,460,kind\n1,2,a\n3,4,a\n", "0,1,2\n3,4,5\n"}) {
    std::string notes;
    read_all(file_of(doubtful), notes_into(notes));
    EXPECT_THAT(notes, HasSubstr("t.csv:1: taken as data; pass --header")) << doubtful;
  }
}

TEST(TableForms, RowNamesFromRNeedNoCellInTheHeader) {
  const TableFile file = file_of("\"x\" \"y\"\n\"1\" 0.5 2\n\"2\" 1.5 3\n");
  EXPECT_THAT(file.columns(), ::testing::ElementsAre("column1", "x", "y"));
  EXPECT_TRUE(file.starts_with_index());
}

TEST(TableForms, WithoutAHeaderADoubtfulSeparatorOrTitleIsNamed) {
  const std::string text = "5 May 2024,1\n6 May 2024,2\n";
  EXPECT_THAT(shown(text), HasSubstr("by commas or by spaces; pass --separator"));
  EXPECT_EQ(shown(text, {.separator = ','}), "column1 column2 | <5 May 2024> 1 | <6 May 2024> 2");
  std::string notes;
  read_all(file_of("Trial 3,,\nice,1,2\nsnow,3,4\nice,5,6\n"), notes_into(notes));
  EXPECT_THAT(notes, HasSubstr("t.csv:1: taken as data; pass --skip-lines 1 if it is a title"));
}

TEST(TableForms, OptionsSettleTheSeparatorAndTheTitle) {
  EXPECT_THAT(shown("x\n0,5\n1,5\n"), AllOf(HasSubstr("t.csv:1:"), HasSubstr("--separator")));
  EXPECT_EQ(shown("x\n0,5\n1,5\n", {.separator = ';'}), "x | 0.5 | 1.5");
  EXPECT_EQ(shown("1,2\nx,y\n3,4\n", {.skip_lines = 1}), "x y | 3 4");
  EXPECT_THAT(shown("x\n1\n", {.separator = '"'}), HasSubstr("--separator"));
  EXPECT_EQ(file_of("// Sample rate: 50Hz\nx,y\n1,2\n").preamble(), "// Sample rate: 50Hz\n");
}

TEST(TableForms, SeparatorsAndMarkersInsideCellsAreText) {
  EXPECT_EQ(shown("x,t\n1,\"a,\"\"b\"\"\r\nc\"\n2,5\" nail\n"), "x t | 1 <a,\"b\"\nc> | 2 <5\" nail>");
  EXPECT_EQ(shown("x,t\n1,a;b\n2,c;d\n"), "x t | 1 <a;b> | 2 <c;d>");
  EXPECT_EQ(shown("x\tt\n1\tlane 1\n2\tlane 2\n"), "x t | 1 <lane 1> | 2 <lane 2>");
  EXPECT_EQ(shown("t,x\n5 May 2024,1\n6 May 2024,2\n"), "t x | <5 May 2024> 1 | <6 May 2024> 2");
  EXPECT_EQ(shown("ink,x\n#f00,1\n#0f0,2\n"), "ink x | <#f00> 1 | <#0f0> 2");
}

TEST(TableForms, AnAmbiguousNumberAsksForTheDecimalMark) {
  const std::string text = "x;y\n7;1\n1,234;2\n";
  EXPECT_EQ(
      shown(text),
      "t.csv:3: column \"x\": \"1,234\" is ambiguous; pass --decimal . if it means 1234, or --decimal , "
      "if 1.234");
  EXPECT_EQ(shown(text, {.decimal = '.'}), "x y | 7 1 | 1234 2");
  EXPECT_EQ(shown(text, {.decimal = ','}), "x y | 7 1 | 1.234 2");
  EXPECT_THAT(shown("x;y\n1.234;2\n"), HasSubstr("ambiguous"));
  EXPECT_EQ(shown("x,y\n1.234,2\n"), "x y | 1.234 2");
  EXPECT_EQ(shown("x;y\n1.234;0,5\n1 000,5;1\n"), "x y | 1234 0.5 | 1000.5 1");
  EXPECT_THAT(shown("x;y\n1.5;0,5\n2.5;1,5\n3;2,5\n"), AllOf(HasSubstr("t.csv:2:"), HasSubstr("--decimal")));
}

TEST(TableForms, TheDecimalMarkIsFoundFarBelowTheTop) {
  std::string text = "x;y\n";
  for (int row = 0; row < 1000; ++row) text += "1;2\n";
  EXPECT_EQ(read_all(file_of(text + "1,234;0,5\n")).values(1000, 0), 1.234F);
  EXPECT_THAT(shown(text + "1,234;5\n"), HasSubstr("t.csv:1002: column \"x\": \"1,234\" is ambiguous"));
}

TEST(TableForms, DamagedRowsAreErrorsThatNameTheLine) {
  EXPECT_THAT(shown("#DIV/0!,1,2\n3,4,5\n6,7,8\n"), HasSubstr("t.csv:1: column \"column1\": \"#DIV/0!\""));
  EXPECT_THAT(shown("x,y\n1,2\n3\n5,6\n"), HasSubstr("t.csv:3: the row has 1 cell, but the table has 2"));
  EXPECT_THAT(shown("x,y\n1,2\n3,4,5\n5,6\n"), HasSubstr("t.csv:3: the row has 3 cells"));
  EXPECT_THAT(shown("x,y\n1,a\n3,\"b\n5,c\n"), HasSubstr("t.csv:3: a cell starts with a quote"));
  EXPECT_THAT(shown("x,y\n1,2\nx,y\n3,4\n5,6\n"), HasSubstr("t.csv:3: column \"x\""));
  EXPECT_THAT(shown("x,y\n0,5,1\n1,5,0\n"), HasSubstr("t.csv:1: the row has 2 cells"));
}

TEST(TableForms, WhatIsNotATableIsRefusedByName) {
  EXPECT_THAT(shown(""), HasSubstr("no rows"));
  EXPECT_THAT(shown("x,y\n"), HasSubstr("no rows"));
  EXPECT_THAT(shown("\xff\xfex\0,\0y\0\n\0"s), HasSubstr("not UTF-8"));
  EXPECT_THAT(shown("x,temp\xe9rature\n1,2\n"), HasSubstr("t.csv:1: the text is not UTF-8"));
  EXPECT_THAT(shown("x,y\n1,a\n2,\xe9t\xe9\n"), HasSubstr("t.csv:3: the text is not UTF-8"));
  EXPECT_THAT(shown("-1 3:1 11:0.5\n+1 qid:2 4:1 # doc\n"), HasSubstr("LibSVM"));
  EXPECT_THAT(error_of([] { TableFile("absent.csv"); }), HasSubstr("absent.csv: cannot read"));
}

TEST(TableForms, SizesBeyondTheLimitsAreRefused) {
  std::string wide;
  for (int column = 0; column <= 100'000; ++column) wide += "1,";
  EXPECT_THAT(shown(wide), HasSubstr("limit of 100000"));
  const std::string long_cell(17 << 20, 'a');
  EXPECT_THAT(shown(long_cell), HasSubstr("t.csv:1: the row is longer than the limit of 16 MiB"));
  std::string rows = "x,y\n";
  for (int row = 0; row < 200; ++row) rows += "1,a\n";
  EXPECT_THAT(shown(rows + "1," + long_cell + "\n"), HasSubstr("t.csv:202: the row is longer"));
}

TEST(TableForms, PublicDataReadsUnedited) {
  const auto folder = std::filesystem::path(TUSSOCK_SOURCE_DIR) / "../shared/data";
  if (!std::filesystem::is_directory(folder))
    GTEST_SKIP() << "the public data sets are not in ../shared/data";
  const std::pair<const char*, const char*> expected[] = {
      {"tables/adult.csv", "32561 x 15, column1"},      {"tables/cover.csv", "286048 x 11, f0"},
      {"tables/higgs.tsv", "7000 x 29, column1"},       {"tables/housing.csv", "20640 x 10, longitude"},
      {"tables/isolet.csv", "1560 x 618, f0"},          {"tables/letter.csv", "20000 x 17, lettr"},
      {"tables/mammography.csv", "11183 x 7, column1"}, {"tables/shuttle.csv", "58000 x 10, V1"},
      {"logs/euroc.csv", "2000 x 7, timestamp [ns]"},   {"logs/phyphox.csv", "3560 x 4, Time (s)"},
      {"logs/rostopic_echo.csv", "599 x 41, %time"},    {"logs/xsens.txt", "953 x 14, Counter"},
      {"careercon/X_train.csv", "12544 x 13, row_id"},  {"careercon/y_train.csv", "98 x 3, series_id"},
  };
  for (const auto& [name, shape] : expected) {
    const Table table = read_all(TableFile(folder / name));
    EXPECT_EQ(fmt::format("{} x {}, {}", table.values.rows, table.values.columns, table.features[0].name),
              shape);
  }
}

}  // namespace
}  // namespace tussock::testing
