// The public Destination, as the writers know it.
#pragma once

#include "host/save/output_folder.hpp"
#include "kilochain/report.hpp"

namespace kilochain {

/// Throws InputError unless the files could be written.
inline OutputFolder folder_of(const Destination& destination) {
  return {destination.folder, destination.overwrite ? Existing::replace : Existing::keep,
          destination.page};
}

}  // namespace kilochain
