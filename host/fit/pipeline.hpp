// The whole method, on whatever device it is given.
#pragma once

#include <functional>
#include <memory>

#include "host/backend/device.hpp"
#include "host/model/row_choice.hpp"
#include "kilochain/density.hpp"

namespace kilochain {

/// `work` is the rows times the coordinates of one evaluation.
using OpenDevice = std::function<std::unique_ptr<Device>(const std::string& source, double work)>;

Result fit_on(const OpenDevice& open_device, const Table& table, const ModelText& text,
              const Options& options, const model::RowChoice& rows = {},
              const Likelihood* callers = nullptr);

/// Checks the options, and runs `job` on their threads, with a way to open their device.
void run_as_asked(const Options& options, const std::string& machine_code,
                  const std::function<void(const OpenDevice&)>& job);

/// `fit`, on some of the rows or with the caller's likelihood.
Result fit_rows(const Table& table, const ModelText& model, const Options& options,
                const model::RowChoice& rows, const Likelihood* callers = nullptr);

}  // namespace kilochain
