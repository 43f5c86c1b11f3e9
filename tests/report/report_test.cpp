// The readable summary, the JSON and the output files, from results made by hand.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <numeric>
#include <string>
#include <vector>

#include "host/report/grid.hpp"
#include "host/report/numbers.hpp"
#include "host/report/text.hpp"
#include "host/save/output_folder.hpp"
#include "host/save/rows_csv.hpp"
#include "kilochain/error.hpp"
#include "kilochain/report.hpp"
#include "tests/report/scratch.hpp"

namespace kilochain {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;
using Texts = std::vector<std::string>;

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

Estimate normal(double mean, double sd) {
  return {mean, sd, {mean - 2 * sd, mean - sd, mean, mean + sd, mean + 2 * sd}};
}

Table planets(const std::string& label = "name", const Texts& names = {"b", "c", "d", "e"}) {
  return {"planets.csv",
          {Column("radius", std::vector<double>{1, undefined, 11, 12}), Column(label, names)}};
}

Result mixture() {
  const Diagnostics good{0.0002, 4321.5, 3900, 1.0012, 1.001, 0.4};
  Result result;
  result.parameters = {{"w", false, normal(0.6312, 0.0213), good, {}},
                       {"epoch", true, normal(2459000.12345, 1e-5), good, {}}};
  result.components = {{"normal", normal(0.37, 0.02), {{"mean", normal(1, 0.1)}}, 1},
                       {"cauchy", normal(0.63, 0.02), {{"location", normal(11.5, 0.4)}}, 2}};
  result.rows = {{0, 2, 3}, 1, {{"radius", 1}}, {1, 0, 0.25F, 0.75F, 1e-9F, 1}, {0, 1, 1}};
  result.converged = true;
  result.sampling = {"cpu", "float32", 3, 7, 64, 200, 0, 50000, 2, 0.85, 0.5};
  result.seconds = {0.6, 0.012};
  return result;
}

std::string csv(const Result& result, const Table& table) {
  std::string text;
  write_rows_csv(result, table, [&text](std::string_view piece) { text += piece; });
  return text;
}

TEST(Numbers, ShowTwoDigitsOfTheError) {
  EXPECT_EQ(with_error(0.63124, 0.02134), "0.631 ± 0.021");
  EXPECT_EQ(with_error(2459000.12345, 0.00001), "2459000.123450 ± 0.000010");
  EXPECT_EQ(with_error(9.8e-6, 1.23e-6), "9.8e-06 ± 1.2e-06");
  EXPECT_EQ(with_error(9.97e-6, 1.23e-6), "1.00e-05 ± 1.2e-06");
  EXPECT_EQ(with_error(123456, 1234), "123500 ± 1200");
  EXPECT_EQ(with_error(5.972e24, 6e20), "5.97200e+24 ± 6.0e+20");
  EXPECT_EQ(with_error(-1e300, 2e298), "-1.000e+300 ± 2.0e+298");
  EXPECT_EQ(with_error(1e-300, 2e-301), "1.00e-300 ± 2.0e-301");
  EXPECT_EQ(with_error(1.234, 0.0999), "1.23 ± 0.10");
}

TEST(Numbers, HaveNoNegativeZeroAndNoNaN) {
  EXPECT_EQ(with_error(-0.0001, 0.5), "0.00 ± 0.50");
  EXPECT_EQ(with_error(-1e-12, 5e-7), "0 ± 5.0e-07");
  EXPECT_EQ(with_error(2459000.12345, 0), "2459000.12345");
  EXPECT_EQ(with_error(undefined, undefined), "-");
}

TEST(Numbers, GroupCounts) {
  EXPECT_EQ(counted(1, "row"), "1 row");
  EXPECT_EQ(counted(999, "row"), "999 rows");
  EXPECT_EQ(counted(1234567, "row"), "1,234,567 rows");
}

TEST(Grid, AlignsCharactersAndDisarmsControls) {
  EXPECT_EQ(lay_out({{"σ", "1"}, {"a\x1b\n", "22"}, {"b"}}, "<"), "σ     1\na??  22\nb\n");
}

TEST(Text, ReportsRowsParametersComponentsAndAVerdict) {
  const std::string text = text_of(mixture(), planets());
  EXPECT_THAT(text,
              StartsWith("planets.csv: 3 rows used, 1 skipped\n  'radius' is blank in 1 row\n"));
  EXPECT_THAT(text, ContainsRegex("w +0.631 +0.021 +0.589 +0.631 +0.674 +4,321 +3,900 +1.001\n"));
  EXPECT_THAT(text, ContainsRegex("epoch +2459000.123450 +0.000010 +2459000.123430"));
  EXPECT_THAT(text, ContainsRegex("1 +2 +66.7% +0.630 ± 0.020 +cauchy +location 11.50 ± 0.40\n"));
  EXPECT_THAT(text, HasSubstr("Converged: the chains agree, with at least 4,321"));
  EXPECT_THAT(text, Not(ContainsRegex("relabelled|modes|Warning")));
}

TEST(Text, SaysWhatTheReaderMustKnow) {
  Result result = mixture();
  result.converged = false;
  result.relabelled = true;
  result.warnings = {"The chains disagree."};
  result.modes = {{0.83, {0.62, 2459000.12345}}, {0.17, {0.67, 2459000.12346}}};
  const std::string text = text_of(result, planets());
  for (const char* part : {"relabelled", "2 separate modes", "probability +83.0% +17.0%",
                           "Warning: The chains disagree.", "NOT CONVERGED"}) {
    EXPECT_THAT(text, ContainsRegex(part));
  }
  result.interrupted = true;
  EXPECT_THAT(text_of(result, planets()), HasSubstr("Interrupted"));
}

TEST(Text, KeepsQuantilesThatAHugeSdWouldRoundAway) {
  Result result = mixture();
  result.parameters[0].estimate = {900, 50000, {0.11, 0.5, 1.02, 2, 25.3}};
  EXPECT_THAT(text_of(result, planets()), ContainsRegex("0.11 +1.02 +25.30"));
}

TEST(Json, HoldsTheResultExactly) {
  Result result = mixture();
  result.parameters[1].estimate.mean = std::nextafter(2459000.12345, 0);
  result.sampling.seed = std::numeric_limits<std::uint64_t>::max();
  result.modes = {{0.8, {1, 2}}, {0.2, {3, 4}}};
  json found = json::parse(json_of(result));
  EXPECT_EQ(found["rows"], json::parse(R"({"used": 3, "skipped": 1, "blank": {"radius": 1}})"));
  EXPECT_EQ(found["device"], "cpu");
  EXPECT_EQ(found["converged"], true);
  EXPECT_EQ(found["warnings"], json::array());
  EXPECT_EQ(found["seconds"]["inference"], 0.012);
  EXPECT_EQ(found["sampling"]["seed"], result.sampling.seed);
  EXPECT_EQ(found["parameters"]["epoch"]["mean"], result.parameters[1].estimate.mean);
  EXPECT_EQ(found["parameters"]["w"]["ess_bulk"], 4321.5);
  EXPECT_EQ(found["components"][1]["arguments"]["location"]["mean"], 11.5);
  EXPECT_EQ(found["modes"][1]["means"]["epoch"], 4);
  for (const char* level : {"2.5", "16", "50", "84", "97.5"}) {
    EXPECT_TRUE(found["parameters"]["w"]["quantiles"][level].is_number()) << level;
  }
}

TEST(Json, SurvivesUndefinedNumbersAndBrokenNames) {
  Result result = mixture();
  result.parameters[0].name = "caf\xE9";
  result.parameters[0].diagnostics.rhat = std::numeric_limits<double>::infinity();
  result.parameters[0].diagnostics.mcse = undefined;
  const json found = json::parse(json_of(result)).at("parameters").at("caf\uFFFD");
  EXPECT_TRUE(found.at("rhat").is_null());
  EXPECT_TRUE(found.at("mcse").is_null());
}

TEST(RowsCsv, ListsUsedRowsWithLabelsAndMembership) {
  EXPECT_EQ(csv(mixture(), planets()),
            "row,name,p0,p1,component\n0,\"b\",1,0,0\n2,\"d\",0.25,0.75,1\n3,\"e\",1e-09,1,1\n");
}

TEST(RowsCsv, KeepsTextAsText) {
  Result result;
  result.rows.used = {0, 1, 2, 3};
  EXPECT_EQ(csv(result, planets("=name", {"=1+1", "a,\"b\"\nc", "@x", "-b"})),
            "row,\"'=name\"\n0,\"'=1+1\"\n1,\"a,\"\"b\"\"\nc\"\n2,\"'@x\"\n3,\"'-b\"\n");
}

TEST(RowsCsv, NeverRepeatsAColumnName) {
  EXPECT_THAT(csv(mixture(), planets("component")),
              StartsWith("row,component_label,p0,p1,component\n"));
}

TEST(RowsCsv, StreamsALongTable) {
  constexpr std::size_t count = 100000;
  Result result;
  result.rows.used.resize(count);
  std::iota(result.rows.used.begin(), result.rows.used.end(), 0);
  std::size_t lines = 0;
  write_rows_csv(result, Table("long", {Column("x", std::vector<double>(count))}),
                 [&](std::string_view piece) {
                   EXPECT_LT(piece.size(), count);
                   lines += std::ranges::count(piece, '\n');
                 });
  EXPECT_EQ(lines, count + 1);
}

std::vector<OutputFile> two_files() {
  return {text_file("rows.csv", csv(mixture(), planets())),
          text_file("summary.json", json_of(mixture()))};
}

TEST(OutputFolder, AppearsOnlyWhenWritten) {
  const Scratch scratch;
  const OutputFolder folder(scratch / "runs/first/", Existing::keep);
  EXPECT_THAT(scratch.list(""), IsEmpty());
  folder.write(two_files());
  EXPECT_THAT(scratch.list("runs/first"), UnorderedElementsAre("summary.json", "rows.csv"));
  EXPECT_EQ(scratch.read("runs/first/summary.json"), json_of(mixture()));
  EXPECT_EQ(scratch.read("runs/first/rows.csv"), csv(mixture(), planets()));
}

TEST(OutputFolder, ReplacesFilesOnlyWhenAsked) {
  const Scratch scratch;
  const OutputFolder checked_earlier(scratch / "", Existing::keep);
  scratch.write("rows.csv", "earlier");
  EXPECT_THROW(OutputFolder(scratch / "", Existing::keep), InputError);
  EXPECT_THROW(checked_earlier.write(two_files()), std::system_error);
  EXPECT_EQ(scratch.read("rows.csv"), "earlier");
  OutputFolder(scratch / "", Existing::replace).write(two_files());
  EXPECT_THAT(scratch.read("rows.csv"), StartsWith("row,"));
}

TEST(OutputFolder, RefusesAPathThatCannotBeOne) {
  const Scratch scratch;
  scratch.write("file", "");
  std::filesystem::create_directory(scratch / "rows.csv");
  for (const char* name : {"file", "file/below", ""}) {
    EXPECT_THROW(OutputFolder(scratch / name, Existing::replace), InputError) << name;
  }
}

/// Makes writes fail part of the way through a file, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST(OutputFolder, LeavesEarlierFilesWhenSpaceRunsOut) {
  const Scratch scratch;
  scratch.write("rows.csv", "earlier");
  const auto write = [&scratch] {
    const FileSizeLimit room_for_rows_alone(200);
    OutputFolder(scratch / "", Existing::replace).write(two_files());
  };
  EXPECT_THAT(write,
              ThrowsMessage<std::system_error>(ContainsRegex("cannot write .*summary.json: .")));
  EXPECT_THAT(scratch.list(""), UnorderedElementsAre("rows.csv"));
  EXPECT_EQ(scratch.read("rows.csv"), "earlier");
}

}  // namespace
}  // namespace kilochain
