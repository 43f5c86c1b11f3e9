// Runs the real program from a shell, in a scratch folder.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "tests/report/scratch.hpp"

namespace kilochain {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// In `script`, "$KILOCHAIN" is the program. The status is -1 if a signal ended the shell.
inline Outcome run_script(const Scratch& scratch, const std::string& script) {
  // A bundle runs the tests away from where they were built.
  const char* moved = std::getenv("KILOCHAIN_PROGRAM");
  setenv("KILOCHAIN", moved != nullptr ? moved : KILOCHAIN_PROGRAM, 1);
  setenv("SCRATCH", (scratch / "").c_str(), 1);
  const int ending = std::system(("cd \"$SCRATCH\" && (" + script + ") >stdout 2>stderr").c_str());
  return {WIFEXITED(ending) ? WEXITSTATUS(ending) : -1, scratch.read("stdout"),
          scratch.read("stderr")};
}

}  // namespace kilochain
