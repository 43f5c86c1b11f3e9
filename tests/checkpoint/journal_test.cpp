// A journal gives back whole records only, whatever has happened to its file.
#include "host/checkpoint/journal.hpp"

#include <gmock/gmock.h>

#include "tests/report/scratch.hpp"

namespace kilochain::checkpoint {
namespace {

using Records = std::vector<std::string>;

auto refuses_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

class Journals : public testing::Test {
 protected:
  Journal open(bool resume = true) const {
    return {{.folder = scratch / "", .resume = resume, .overwrite = true}, "log", identity};
  }

  void write(const Records& records) const {
    Journal journal = open(false);
    for (const std::string& record : records) journal.append(record);
    journal.commit();
  }

  static Records rest_of(Journal& journal) {
    Records records;
    while (auto record = journal.next()) records.push_back(std::move(*record));
    return records;
  }

  Records read() const {
    Journal journal = open();
    return rest_of(journal);
  }

  Scratch scratch;
  Identity identity{{"--seed", "1"}};
};

TEST_F(Journals, GoOnFromTheLastWholeRecordWhereverTheyAreCut) {
  write({"first"});
  const std::size_t first_end = scratch.read("log").size();
  write({"first", "second"});
  const std::string whole = scratch.read("log");
  for (std::size_t size = first_end; size < whole.size(); ++size) {
    scratch.write("log", whole.substr(0, size));
    {
      Journal journal = open();
      ASSERT_EQ(rest_of(journal), Records{"first"});
      journal.append("2");
      journal.commit();
    }
    ASSERT_EQ(read(), (Records{"first", "2"}));
  }
}

TEST_F(Journals, NeverGiveADamagedRecord) {
  write({});
  const std::size_t header = scratch.read("log").size();
  write({"only"});
  const std::string whole = scratch.read("log");
  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] ^= 0x40;
    scratch.write("log", damaged);
    if (place < header) {
      EXPECT_THAT([&] { read(); }, refuses_with("cannot resume"));
    } else {
      EXPECT_EQ(read(), Records{});
    }
  }
}

TEST_F(Journals, NameAnotherFormatVersion) {
  write({});
  std::string bytes = scratch.read("log");
  bytes[bytes.find('\n') + 1] = 77;
  scratch.write("log", bytes);
  EXPECT_THAT([&] { read(); }, refuses_with("format version 77"));
}

TEST_F(Journals, ReplaceTheEarlierOneOnlyByACommit) {
  write({"earlier"});
  open(false).append(std::string(5 << 20, 'x'));
  EXPECT_EQ(read(), Records{"earlier"});
  EXPECT_EQ(scratch.list(""), Records{"log"});
}

TEST_F(Journals, AreForOneRunAtATime) {
  write({});
  const Journal first = open();
  EXPECT_THAT([&] { open(); }, refuses_with("another run is at work"));
  EXPECT_THAT([&] { open(false); }, refuses_with("another run is at work"));
}

}  // namespace
}  // namespace kilochain::checkpoint
