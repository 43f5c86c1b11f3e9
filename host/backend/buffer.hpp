// Typed, owned memory on a device.
#pragma once

#include <Eigen/Core>
#include <memory>
#include <span>
#include <vector>

#include "host/backend/device.hpp"

namespace kilochain {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  /// Not initialised.
  Buffer(Device& device, std::size_t size)
      : memory_(device.allocate(std::max<std::size_t>(size, 1) * sizeof(T))), size_(size) {}
  Buffer(Device& device, const std::vector<T>& values) { assign(device, values); }

  /// Keeps its address if the values fit.
  void assign(Device& device, const std::vector<T>& values) {
    if (!memory_ || values.size() > size_) *this = Buffer(device, values.size());
    if (!values.empty()) device.upload(data(), values.data(), values.size() * sizeof(T));
  }

  T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

/// A kernels::Matrix with its memory, zeroed. On the host its rows are columns, so that a chain is
/// a row.
class MatrixBuffer {
 public:
  MatrixBuffer() = default;
  /// The stride is padded: at a power of two, all rows would compete for the same cache sets.
  MatrixBuffer(Device& device, long rows, int chains)
      : device_(&device),
        rows_(rows),
        chains_(chains),
        stride_(chains + kernels::block_chains),
        buffer_(device, static_cast<std::size_t>(rows * stride_)) {
    zero();
  }

  kernels::Matrix view() const { return {buffer_.data(), stride_}; }
  long rows() const { return rows_; }
  int chains() const { return chains_; }
  void zero() { device_->zero(buffer_.data(), bytes(rows_)); }

  void upload(long first_row, const Eigen::MatrixXd& values) {
    Eigen::MatrixXd padded = Eigen::MatrixXd::Zero(stride_, values.cols());
    padded.topRows(chains_) = values;
    device_->upload(view().from(first_row).data, padded.data(), bytes(values.cols()));
  }

  Eigen::MatrixXd download(long first_row, long rows) const {
    Eigen::MatrixXd padded(stride_, rows);
    device_->download(padded.data(), view().from(first_row).data, bytes(rows));
    return padded.topRows(chains_);
  }

 private:
  std::size_t bytes(long rows) const {
    return static_cast<std::size_t>(rows * stride_) * sizeof(double);
  }

  Device* device_ = nullptr;
  long rows_ = 0;
  int chains_ = 0;
  long stride_ = 0;
  Buffer<double> buffer_;
};

/// Keeps snapshots of a few rows of chain state on the device: for each row, one after another.
class Recorder {
 public:
  Recorder(Device& device, int rows, int snapshots, int chains)
      : device_(device),
        rows_(rows),
        chains_(chains),
        length_(static_cast<long>(snapshots) * chains),
        buffer_(device, static_cast<std::size_t>(rows * length_)) {}

  /// The stage that takes the next snapshot.
  kernels::Copy next(kernels::Matrix from) {
    return {from, {buffer_.data() + chains_ * taken_++, length_}, rows_};
  }

  /// Each row becomes a column.
  template <class Columns>
  void download(int first_row, int rows, Columns& columns) const {
    columns.resize(length_, rows);
    device_.download(columns.data(), buffer_.data() + first_row * length_,
                     columns.size() * sizeof(double));
  }

 private:
  Device& device_;
  int rows_;
  long chains_;
  long length_;
  long taken_ = 0;
  Buffer<double> buffer_;
};

}  // namespace kilochain
