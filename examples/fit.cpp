// fit_cpp DATA MODEL: fits a model to a table, and prints the command's JSON.
#include <iostream>
#include <kilochain/kilochain.hpp>

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: fit_cpp DATA MODEL\n";
    return 2;
  }
  try {
    const kilochain::Table table = kilochain::read_table(argv[1]);
    const kilochain::ModelText model = kilochain::read_model(argv[2]);
    kilochain::Options options;
    options.seed = 7;
    const kilochain::Result result = kilochain::fit(table, model, options);
    std::cout << kilochain::json_of(result);
    return result.converged ? 0 : 3;
  } catch (const kilochain::InputError& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
