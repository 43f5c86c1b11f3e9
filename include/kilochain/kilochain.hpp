// The whole C++ interface. Any of its functions may be called from several threads at once. None
// prints, installs a signal handler or ends the process.
#pragma once

#include "kilochain/columns.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/density.hpp"
#include "kilochain/fit.hpp"
#include "kilochain/groups.hpp"
#include "kilochain/histogram.hpp"
#include "kilochain/mixture.hpp"
#include "kilochain/module.hpp"
#include "kilochain/reject.hpp"
#include "kilochain/report.hpp"

namespace kilochain {

/// The library's version, such as "0.1.0".
const char* version();

}  // namespace kilochain
