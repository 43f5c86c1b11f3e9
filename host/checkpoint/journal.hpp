// A file of records that only grows, and that a kill at any moment leaves readable.
//
//   "kilochain checkpoint\n", the format version (4 bytes), a record of the run's Identity, records
//
// A record is its length and its XXH3 checksum (8 bytes each), and then its bytes. A new file has
// a hidden name until its first commit.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "host/checkpoint/deadline.hpp"
#include "host/checkpoint/identity.hpp"
#include "host/checkpoint/names.hpp"

namespace kilochain::checkpoint {

class Journal {
 public:
  /// Writes nothing yet. Throws InputError if the file is in use, or exists and is neither resumed
  /// nor overwritten, or cannot be resumed by a run of this identity.
  Journal(const CheckpointOptions& options, const std::string& name, const Identity& identity);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  /// The earlier run's next record. They end at the first that is torn or damaged.
  std::optional<std::string> next();

  /// Follows the records read so far, and takes the place of the others. It may write, as `commit`.
  void append(std::string_view record);
  /// Returns once all is on the disk. Throws std::system_error, as every later write then does;
  /// what was committed before stays.
  void commit();
  /// Whether the options' interval has passed since then.
  bool due() const { return pace_.due(); }

 private:
  class Descriptor {
   public:
    Descriptor() = default;
    ~Descriptor() { reset(-1); }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;

    int get() const { return number_; }
    void reset(int number);

   private:
    int number_ = -1;
  };

  void read_header(const Identity& identity);
  bool read_at(std::uint64_t place, void* bytes, std::size_t size) const;
  void write_out(std::string_view last = {});
  [[noreturn]] void fail(int error);

  std::filesystem::path path_;
  std::filesystem::path hidden_;  ///< empty once the file has its name
  Descriptor file_;
  Descriptor replaced_;         ///< holds the lock on the file that this one is to replace
  std::uint64_t place_ = 0;     ///< the end of what has been read or written
  std::uint64_t readable_ = 0;  ///< the end of the earlier run's bytes, until they are dropped
  std::string pending_;
  int failure_ = 0;
  Pace pace_;
};

}  // namespace kilochain::checkpoint
