// write_cubin TABLE MODEL ARCHITECTURE: prints the GPU's machine code of a model. It needs no GPU.
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

#include "host/backend/nvrtc.hpp"
#include "tests/support/interpreted.hpp"

int main(int count, char** arguments) try {
  using namespace kilochain;
  if (count != 4) throw std::invalid_argument("usage: write_cubin TABLE MODEL ARCHITECTURE");
  const test::Interpreted model(read_model(arguments[2]).text, read_table(arguments[1]));
  std::cout << compile_cubin(model.source(), std::stoi(arguments[3])).bytes;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
