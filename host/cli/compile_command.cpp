// kilochain compile MODEL
#include <filesystem>
#include <memory>
#include <string>

#include "host/cli/command.hpp"
#include "host/cli/console.hpp"
#include "host/cli/signals.hpp"
#include "kilochain/module.hpp"

namespace kilochain::cli {
namespace {

constexpr const char* compile_examples =
    R"(A module stands wherever a model file does, suits any table, and needs no compiler.

Examples:
  kilochain compile data/planets.model --out planets.kcm
  kilochain fit data/planets.csv planets.kcm)";

struct CompileArguments {
  std::string model;
  std::string out;
};

Status run_compile(const CompileArguments& arguments) {
  std::filesystem::path out = arguments.out;
  if (out.empty()) out = std::filesystem::path(arguments.model).replace_extension(module_extension);
  const ModelText model = read_model(arguments.model);
  defer_first_interrupt();  // so that the compilers' temporary files are removed
  compile(model, out);
  print_result(out.string() + "\n");
  return Status::done;
}

}  // namespace

Command add_compile_command(CLI::App& program) {
  const auto arguments = std::make_shared<CompileArguments>();
  CLI::App* parser =
      program.add_subcommand("compile", "Make a module, for machines that have no compiler");
  parser->add_option("MODEL", arguments->model, "A model file")->required()->type_name("");
  parser->add_option("--out", arguments->out, "The module (default: the model's path, with .kcm)")
      ->type_name("FILE.kcm");
  parser->footer(compile_examples);
  return {parser, [arguments] { return run_compile(*arguments); }};
}

}  // namespace kilochain::cli
