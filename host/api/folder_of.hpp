// The public Destination, as the writers know it.
#pragma once

#include "host/checkpoint/names.hpp"
#include "host/save/output_folder.hpp"
#include "kilochain/report.hpp"

namespace kilochain {

/// Throws InputError unless the files could be written.
inline OutputFolder folder_of(const Destination& destination) {
  return {destination.folder, destination.overwrite ? Existing::replace : Existing::keep,
          destination.page};
}

/// Gives a run that is to be saved its figures and its checkpoints. If it resumes, it may replace
/// the files that it saved when it stopped.
inline void prepare_to_save(Destination& destination, Options& options) {
  if (destination.folder.empty()) return;
  options.predict.figures = true;
  options.checkpoint.folder = destination.folder;
  options.checkpoint.overwrite = destination.overwrite;
  std::error_code unreadable;
  if (options.checkpoint.resume &&
      std::filesystem::exists(destination.folder / checkpoint::main_name, unreadable)) {
    destination.overwrite = true;
  }
}

}  // namespace kilochain
