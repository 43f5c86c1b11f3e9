// The loop over one segment's rows, in a model's generated code.
//
// A row's work is mostly one long chain, and a processor that holds all of it waiting has no room
// to start on the next rows. So the chain is cut into stages, each a loop of its own over a few
// rows.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/model/graph.hpp"

namespace kilochain::model {

/// A statement that uses a node's variable, or that makes it.
struct RowStatement {
  Expr node;
  std::string code;
  bool reads_mixture = false;  ///< it takes the MixtureRow, and not the logarithm of its density
};

struct RowBody {
  std::string guard;                  ///< may skip the row with `continue`
  std::vector<RowStatement> columns;  ///< can be read again in each stage
  std::vector<RowStatement> gathers;
  std::vector<Expr> computed;  ///< inputs first
  std::string_view slopes;     ///< see `slopes_among`
  std::vector<RowStatement> sums;
};

std::string row_loop(const RowBody& body);

}  // namespace kilochain::model
