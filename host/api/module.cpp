// A module's bytes are the model's text, a zero, and its machine code.
#include "kilochain/module.hpp"

#include <fmt/core.h>

#include "host/backend/host_module.hpp"
#include "host/backend/machine_code.hpp"
#include "host/model/stand_in.hpp"
#include "host/save/staged_file.hpp"

namespace kilochain {

void compile(const ModelText& model, const std::filesystem::path& path) {
  if (path.extension() != module_extension) {
    throw InputError(
        fmt::format("{}: the name of a module must end in {}", path.string(), module_extension));
  }
  if (model.text.find('\0') != std::string::npos) {
    throw InputError(model.name + ": the model holds a zero byte, so it is not text");
  }
  const std::string unit = simd_unit(model::source_without_table(model));
  const std::string bytes = model.text + '\0' + make_machine_code(unit);
  StagedFile file(path);
  file.write(bytes);
  file.finish();
  file.publish(Existing::replace);
}

}  // namespace kilochain
