// What rank 0 tells the others about a density. Pointers in it are rank 0's, and serve as names.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/checkpoint/archive.hpp"
#include "kernels/density.hpp"

namespace kilochain::ranks {

using Address = std::uintptr_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

/// The entry whose key is the last at or before the pointer, or else the end.
template <class Map>
auto find_holder(Map& buffers, const void* pointer) {
  const auto after = buffers.upper_bound(address_of(pointer));
  return after == buffers.begin() ? buffers.end() : std::prev(after);
}

/// The pointers that an evaluation follows.
template <class Rows, class Visit>
void for_each_input(Rows& rows, bool single, const Visit& visit) {
  single ? visit(rows.values32) : visit(rows.values64);
  visit(rows.groups);
  visit(rows.segments);
  visit(rows.constants);
  if (!single || rows.mesh.panels == 0) return;
  visit(rows.mesh.rows);
  visit(rows.mesh.terms);
  visit(rows.mesh.edges);
}

struct DeviceOrder {
  std::string source;
  std::string machine_code;
  bool gpu = false;
  int threads = 0;
};
KILOCHAIN_FIELDS(DeviceOrder, source, machine_code, gpu, threads)

struct MemoryPiece {
  Address buffer = 0;
  std::size_t buffer_bytes = 0;
  std::size_t offset = 0;
  std::string bytes;
};
KILOCHAIN_FIELDS(MemoryPiece, buffer, buffer_bytes, offset, bytes)

/// The answer is the same rows of DensityCall::point, completed, if this asks for all the tiles.
/// Otherwise it is those tiles' partial sums.
struct Evaluation {
  kernels::DensityCall call{};
  std::vector<kernels::RowSet> fits;
  std::vector<int> fit_of_block;
  std::vector<double> point;  ///< [row][chain]
  long slots = 0;
  int rows_each = 0;
  int first_tile = 0;
  int end_tile = 0;
};
KILOCHAIN_FIELDS(Evaluation, call, fits, fit_of_block, point, slots, rows_each, first_tile,
                 end_tile)

}  // namespace kilochain::ranks
