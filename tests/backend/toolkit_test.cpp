// What the CUDA Toolkit can vouch for with no GPU.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <vector_types.h>

#define QUALIFIERS static inline    // cuRAND's switch for compiling its generator for the host
#define mulhilo32 curand_mulhilo32  // Random123 has a function of the same name
#include <curand_philox4x32_x.h>
#undef mulhilo32

#include <random>
#include <set>

#include "host/backend/nvrtc.hpp"
#include "host/backend/packer.hpp"
#include "kernels/random.hpp"
#include "tests/support/examples.hpp"

namespace kilochain::test {
namespace {

using testing::HasSubstr;

TEST(Philox, IsTheSameInRandom123AndInCurand) {
  std::mt19937 random(1);
  const auto word = [&] { return static_cast<unsigned>(random()); };
  for (int i = 0; i < 1000; ++i) {
    const uint4 counter{word(), word(), word(), word()};
    const uint2 key{word(), word()};
    const uint4 bits = curand_Philox4x32_10(counter, key);
    ASSERT_THAT(
        kernels::philox({{counter.x, counter.y, counter.z, counter.w}}, {key.x, key.y}).word,
        testing::ElementsAre(bits.x, bits.y, bits.z, bits.w));
  }
}

/// NAME.model and NAME_VARIANT.model both go with NAME.csv, less the rows that a comment leaves
/// out.
std::string source_of(const std::filesystem::path& example) {
  const std::string stem = example.stem();
  Table table = read_table(example.parent_path() / (stem.substr(0, stem.find('_')) + ".csv"));
  const std::string text = read_model(example).text;
  const std::string_view option = "--where '";
  if (const std::size_t found = text.find(option); found != std::string::npos) {
    const std::size_t begin = found + option.size();
    table = table.where(text.substr(begin, text.find('\'', begin) - begin));
  }
  return Interpreted(text, table).source();
}

TEST(Nvrtc, CompilesEveryExample) {
  std::set<std::string> sources;
  for (const auto& entry : std::filesystem::directory_iterator("data")) {
    if (entry.path().extension() == ".model") sources.insert(source_of(entry));
  }
  ASSERT_FALSE(sources.empty());
  for (const std::string& source : sources) {
    for (const int architecture : {80, 90})
      EXPECT_THAT(compile_cubin(source, architecture).bytes, testing::StartsWith("\177ELF"));
  }
}

TEST(Nvrtc, CompilesEveryFunction) {
  const Interpreted model(model_of_every_function(), example_table());
  EXPECT_FALSE(compile_cubin(model.source(), 90).bytes.empty());
}

TEST(Nvrtc, CompilesTheKernelForBatches) {
  EXPECT_THAT(compile_cubin(batch_source(source_of("data/planets.model")), 90).log,
              HasSubstr("entry function 'kilochain_batch'"));
}

TEST(Nvrtc, KeepsTheMixtureRowLoopInRegisters) {
  for (const int architecture : {80, 90}) {
    const std::string log = compile_cubin(source_of("data/planets.model"), architecture).log;
    const std::size_t heading = log.find("Function properties for kilochain_rows32");
    ASSERT_NE(heading, std::string::npos) << log;
    const std::size_t begin = log.find('\n', heading) + 1;
    EXPECT_THAT(log.substr(begin, log.find('\n', begin) - begin),
                HasSubstr(" 0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads"));
  }
}

}  // namespace
}  // namespace kilochain::test
