// Tables made from text, and shown as text.
#pragma once

#include <gmock/gmock.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <string>
#include <vector>

#include "kilochain/error.hpp"
#include "kilochain/table.hpp"

namespace kilochain {

using Names = std::vector<std::string>;

struct ScratchFile {
  explicit ScratchFile(const std::string& bytes, const std::string& ending = ".csv")
      : path(testing::TempDir() + "kilochain" + std::to_string(getpid()) + ending) {
    std::ofstream(path, std::ios::binary) << bytes;
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { unlink(path.c_str()); }

  std::string path;
};

inline Table read(const std::string& bytes, const ReadOptions& options = {}) {
  return read_table(ScratchFile(bytes).path, options);
}

/// "x: 1 _ 'a' | y: ...", with _ for a blank, text in quotes, and no cells if they are not loaded.
inline std::string show(const Table& table) {
  std::string shown;
  for (const Column& column : table.columns()) {
    shown += (shown.empty() ? "" : " | ") + column.name() + ":";
    for (std::size_t row = 0; column.is_loaded() && row < table.row_count(); ++row) {
      const char* quote = std::isnan(column.numbers()[row]) ? "'" : "";
      shown += column.is_blank(row) ? " _" : std::string(" ") + quote + column.text(row) + quote;
    }
  }
  return shown;
}

/// The table, or the error.
inline std::string show(const std::string& bytes, const ReadOptions& options = {}) try {
  return show(read(bytes, options));
} catch (const InputError& error) {
  return error.what();
}

}  // namespace kilochain
