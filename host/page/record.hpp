// report.json, from which a page can be drawn again.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/page/page.hpp"
#include "kilochain/page_options.hpp"

namespace kilochain::page {

struct Record {
  std::vector<std::string> files;  ///< the names of the run's other files
  Page page;
  PageOptions options;
};

/// Bytes that are not UTF-8 become U+FFFD.
std::string record_text(const Record& record);

/// Throws std::runtime_error, with the reason alone, for text that record_text did not write.
Record read_record(std::string_view text);

}  // namespace kilochain::page
