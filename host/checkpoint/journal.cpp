#include "host/checkpoint/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace kilochain::checkpoint {
namespace {

constexpr std::string_view signature = "kilochain checkpoint\n";
constexpr std::uint32_t format_version = 1;
/// Less than this waits in memory for the commit.
constexpr std::size_t most_pending = std::size_t{4} << 20U;

struct RecordHead {
  std::uint64_t length = 0;
  std::uint64_t checksum = 0;
};

RecordHead head_of(std::string_view record) {
  return {record.size(), XXH3_64bits(record.data(), record.size())};
}

/// A file system without locks goes without this check.
bool locks(int descriptor) {
  return ::flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool reaches_disk(int descriptor) { return ::fsync(descriptor) == 0 || errno == EINVAL; }

}  // namespace

void Journal::Descriptor::reset(int number) {
  if (const int old = std::exchange(number_, number); old >= 0) ::close(old);
}

Journal::Journal(const CheckpointOptions& options, const std::string& name,
                 const Identity& identity)
    : path_(options.folder / name), pace_(options.interval) {
  Descriptor& earlier = options.resume ? file_ : replaced_;
  earlier.reset(::open(path_.c_str(), O_RDWR | O_CLOEXEC));
  if (earlier.get() < 0 && errno != ENOENT) {
    throw InputError(
        fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(errno)));
  }
  if (earlier.get() >= 0) {
    if (!locks(earlier.get()))
      throw InputError(fmt::format("another run is at work in {}", options.folder.string()));
    if (options.resume) {
      read_header(identity);
      return;
    }
    if (!options.overwrite) {
      throw InputError(fmt::format(
          "{} already exists; pass --resume to go on from it, or --overwrite to start afresh",
          path_.string()));
    }
  }
  hidden_ = options.folder / fmt::format(".{}.part", name);
  pending_ = std::string(signature) + encode(format_version);
  append(encode(identity));
}

Journal::~Journal() {
  if (!hidden_.empty() && file_.get() >= 0) ::unlink(hidden_.c_str());
}

void Journal::read_header(const Identity& identity) {
  const auto refusal = [&](const std::string& reason) {
    return InputError(
        fmt::format("cannot resume from {}: {}. To start afresh, pass --overwrite in "
                    "place of --resume",
                    path_.string(), reason));
  };
  readable_ = std::filesystem::file_size(path_);
  std::string start(signature.size(), '\0');
  std::uint32_t version = 0;
  if (!read_at(0, start.data(), start.size()) || start != signature ||
      !read_at(start.size(), &version, sizeof version)) {
    throw refusal("it is not a checkpoint");
  }
  if (version != format_version) {
    throw refusal(fmt::format("it has format version {}, and this program reads version {}",
                              version, format_version));
  }
  place_ = start.size() + sizeof version;
  const std::optional<std::string> record = next();
  if (!record) throw refusal("it is damaged");
  Identity saved;
  decode(*record, saved);
  require_same(saved, identity, path_.parent_path());
}

bool Journal::read_at(std::uint64_t place, void* bytes, std::size_t size) const {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = ::pread(file_.get(), static_cast<char*>(bytes) + done, size - done,
                                  static_cast<off_t>(place + done));
    if (count == 0) return false;
    if (count < 0 && errno != EINTR)
      throw std::system_error(errno, std::generic_category(), "cannot read " + path_.string());
    if (count > 0) done += count;
  }
  return true;
}

std::optional<std::string> Journal::next() {
  RecordHead head;
  const std::uint64_t start = place_ + sizeof head;
  if (start > readable_ || !read_at(place_, &head, sizeof head) || head.length > readable_ - start)
    return std::nullopt;
  std::string record(head.length, '\0');
  if (!read_at(start, record.data(), record.size()) || head_of(record).checksum != head.checksum)
    return std::nullopt;
  place_ = start + head.length;
  return record;
}

void Journal::append(std::string_view record) {
  pending_ += encode(head_of(record));
  if (pending_.size() + record.size() > most_pending) {
    write_out(record);
  } else {
    pending_ += record;
  }
}

void Journal::write_out(std::string_view last) {
  if (failure_ != 0) fail(failure_);
  if (file_.get() < 0) {
    std::error_code error;
    std::filesystem::create_directories(path_.parent_path(), error);
    if (error) fail(error.value());
    file_.reset(::open(hidden_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
    if (file_.get() < 0) fail(errno);
    if (!locks(file_.get())) {
      file_.reset(-1);
      fail(EBUSY);
    }
  }
  if (::ftruncate(file_.get(), static_cast<off_t>(place_)) != 0) fail(errno);
  readable_ = 0;
  std::uint64_t end = place_;
  for (std::string_view bytes : {std::string_view(pending_), last}) {
    while (!bytes.empty()) {
      const ssize_t count =
          ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(end));
      if (count < 0 && errno != EINTR) fail(errno);
      if (count <= 0) continue;
      bytes.remove_prefix(count);
      end += count;
    }
  }
  place_ = end;
  pending_.clear();
}

void Journal::commit() {
  pace_.time([&] {
    if (!pending_.empty()) write_out();
    if (!reaches_disk(file_.get())) fail(errno);
    if (hidden_.empty()) return;
    if (::rename(hidden_.c_str(), path_.c_str()) != 0) fail(errno);
    hidden_.clear();
    replaced_.reset(-1);
    Descriptor folder;
    folder.reset(::open(path_.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (folder.get() >= 0 && !reaches_disk(folder.get())) fail(errno);
  });
}

void Journal::fail(int error) {
  failure_ = error;
  throw std::system_error(error, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace kilochain::checkpoint
