// Every option's name, range and help, in groups that a command takes or leaves.
#pragma once

#include "host/settings/setting.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/histogram.hpp"
#include "kilochain/mixture.hpp"
#include "kilochain/reject.hpp"
#include "kilochain/report.hpp"

namespace kilochain {

Settings reading_settings(ReadOptions& options);
Settings output_settings(Destination& destination);
Settings page_settings(PageOptions& page);

/// The seed, the device and the threads.
Settings run_settings(std::uint64_t& seed, DeviceChoice& device, int& threads);

/// Those of `run_settings` too.
Settings sampling_settings(Options& options);
/// The time limit, and the checkpoints apart from their folder.
Settings stopping_settings(Options& options);
Settings prediction_settings(PredictionOptions& predict);

/// `column` stays empty unless it is given.
Settings grouping_settings(std::string& column);

/// What `compare` and `mixture` take besides.
Settings comparison_settings(bool& sequential);
Settings mixture_settings(MixtureRequest& request);

Settings blocks_settings(BlocksColumns& columns, BlocksOptions& options);
Settings knuth_settings(std::string& column, KnuthOptions& options);

/// Those of `run_settings` too.
Settings reject_settings(RejectRequest& request, Options& options);

}  // namespace kilochain
