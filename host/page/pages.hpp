// The page of each kind of run. Rows are binned or thinned, so a page's size has a bound.
#pragma once

#include <span>

#include "host/page/page.hpp"
#include "kilochain/compare.hpp"
#include "kilochain/histogram.hpp"
#include "kilochain/mixture.hpp"
#include "kilochain/reject.hpp"

namespace kilochain::page {

Page fit_page(const Result& result, const Table& table, const ModelText& model);
Page comparison_page(const Comparison& comparison, const Table& table,
                     std::span<const ModelText> models);
/// `model` is the best count's.
Page mixture_page(const MixtureChoice& choice, const Table& table, const ModelText& model);

Page blocks_page(const Blocks& result, const Table& table, const BlocksColumns& columns);
Page knuth_page(const KnuthBins& result, const Table& table);
Page rejection_page(const Rejection& result);

/// A table or a model as titles name it: without its folders.
std::string file_name(const std::string& path);

}  // namespace kilochain::page
