#include "host/backend/host_compiler.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "host/backend/cache.hpp"
#include "host/backend/embedded.hpp"
#include "kilochain/error.hpp"

namespace kilochain {
namespace {

namespace fs = std::filesystem;

std::string environment(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::vector<std::string> compiler_names() {
  if (std::string chosen = chosen_compiler(); !chosen.empty()) return {chosen};
  return {"g++", "c++", "clang++"};
}

std::optional<fs::path> find_compiler() {
  for (const std::string& name : compiler_names()) {
    std::istringstream folders(environment("PATH", "/usr/bin"));
    for (std::string folder; std::getline(folders, folder, ':');) {
      fs::path path = fs::path(folder) / name;
      if (path.is_absolute() && access(path.c_str(), X_OK) == 0) return path;
    }
  }
  return std::nullopt;
}

std::string identity_of(const fs::path& compiler) {
  const fs::path real = fs::canonical(compiler);
  return fmt::format("{} {} {}", real.string(), fs::file_size(real),
                     fs::last_write_time(real).time_since_epoch().count());
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "kilochain-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), "cannot make " + name);
    }
    path_ = name;
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  std::string operator/(const std::string& name) const { return path_ / name; }

  void write(const std::string& name, std::string_view text) const {
    fs::create_directories((path_ / name).parent_path());
    if (!write_bytes(path_ / name, text)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + *this / name);
    }
  }

 private:
  fs::path path_;
};

/// Runs a program, with no shell, and sends what it prints to `log`.
bool succeeds(std::vector<std::string> command, const std::string& log) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) throw Interrupted();
  return status == 0;
}

std::string compile(const std::string& unit, std::vector<std::string> command) {
  const TemporaryFolder folder;
  for (const EmbeddedFile& header : embedded_headers()) folder.write(header.path, header.text);
  folder.write("model.cpp", unit);
  command.insert(command.end(),
                 {"-I", folder / ".", folder / "model.cpp", "-o", folder / "model.so"});
  if (!succeeds(command, folder / "log")) {
    throw std::runtime_error(fmt::format("{} failed to compile the model:\n{:.4000}", command[0],
                                         read_bytes(folder / "log")));
  }
  return read_bytes(folder / "model.so");
}

}  // namespace

std::string chosen_compiler() { return environment("KILOCHAIN_CXX", ""); }

std::string chosen_target() { return environment("KILOCHAIN_MARCH", "native"); }

const std::string& processor_features() {
  static const std::string all = [] {
    std::ifstream info("/proc/cpuinfo");
    std::string features;
    for (std::string line; std::getline(info, line) && !line.empty();) {
      for (const char* field : {"model", "flags", "Features", "CPU part"}) {
        if (line.starts_with(field)) features += line;
      }
    }
    return features;
  }();
  return all;
}

std::string why_no_compiler() {
  if (find_compiler()) return "";
  return fmt::format(
      "no C++ compiler was found (tried {}); install g++ or name one in KILOCHAIN_CXX, or run "
      "'kilochain compile' on a machine that has one and use its module here",
      fmt::join(compiler_names(), ", "));
}

std::string compile_library(const std::string& unit, const std::string& target) {
  const std::optional<fs::path> compiler = find_compiler();
  if (!compiler) {
    throw std::runtime_error("models are compiled to machine code, but " + why_no_compiler());
  }
  const std::vector<std::string> command{
      *compiler, "-std=c++17", "-O2", "-DNDEBUG", "-fno-math-errno", "-ffp-contract=fast", "-pipe",
      "-fvisibility=hidden", "-shared", "-fPIC", "-w",
      // Unlimited, these searches take half the time on a large model, and find nothing.
      "--param=sccvn-max-alias-queries-per-access=30", "--param=dse-max-alias-queries-per-store=10",
      "-march=" + target};
  std::vector<std::string> ingredients = command;
  ingredients.insert(ingredients.end(), {unit, std::string(embedded_headers_digest()),
                                         identity_of(*compiler), processor_features()});
  return cached(ingredients, [&] { return compile(unit, command); });
}

}  // namespace kilochain
