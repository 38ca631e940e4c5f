// What the host's side of the back end needs from a card. The tests supply an emulated one.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "kernels/cart.h"
#include "kernels/decide.h"
#include "kernels/gradients.h"
#include "kernels/histogram.h"
#include "kernels/plan_histograms.h"
#include "kernels/predict.h"
#include "kernels/scan.h"
#include "kernels/scan_categories.h"
#include "kernels/scores.h"
#include "kernels/sparse_histogram.h"

namespace tussock::cuda {

using Kernel =
    std::variant<CodeRows, SurveyValues, GatherRows, SumResiduals, ScaleResiduals, StartRound, FindPeaks,
                 SumMagnitudes, QuantizeRows, PlantRoots, BuildHistograms, BuildSparseHistograms,
                 FillUsualBins, ScanCategories, ScanHistograms, DecideSplits, PartitionRows, PlanHistograms,
                 UpdateScores, Validate, SplitCartNodes, PredictRows>;

constexpr std::uint32_t kUsualThreads = 256;

/// The largest block that a kernel is compiled for.
template <class KernelType>
constexpr std::uint32_t kMostThreads = kUsualThreads;
template <>
inline constexpr std::uint32_t kMostThreads<BuildHistograms> = BuildHistograms::kMostThreads;
template <>
inline constexpr std::uint32_t kMostThreads<ScanHistograms> = ScanHistograms::kThreads;

struct Grid {
  std::size_t blocks;
  std::uint32_t threads = kUsualThreads;
  std::size_t shared_bytes = kScratchBytes;
};

struct Launch {
  Kernel kernel;
  Grid grid;
};

struct Limits {
  std::uint32_t processors;
  std::uint32_t threads_per_processor;
  std::uint32_t threads_per_block;
  std::size_t shared_bytes_per_block;

  /// A thread for each item, but no more blocks than the device runs at once.
  Grid grid_for(std::size_t items) const {
    const std::size_t resident = std::size_t{processors} * ceil_divide(threads_per_processor, kUsualThreads);
    return {smaller(resident, ceil_divide<std::size_t>(larger<std::size_t>(items, 1), kUsualThreads))};
  }
};

/// One job's queue of work on a card, used by one thread. Every failure is a device Error.
class Device {
 public:
  virtual ~Device() = default;

  virtual Limits limits() const = 0;
  virtual std::size_t free_bytes() const = 0;
  /// The memory may outlive this object.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) = 0;

  /// Checks that a matrix of the caller's is on this card, and waits for whatever is still writing it. An
  /// empty one need have no address.
  void accept_foreign(MatrixView matrix) {
    if (matrix.rows > 0) accept_address(matrix.data.address);
  }

  /// The host's memory may be reused once this returns.
  virtual void copy_in(void* device, const void* host, std::size_t bytes) = 0;
  /// Waits for everything queued before it.
  virtual void copy_out(void* host, const void* device, std::size_t bytes) = 0;
  virtual void clear(void* device, std::size_t bytes) = 0;

  void launch(const Kernel& kernel, const Grid& grid) {
    if (is_recording()) {
      recording_->push_back({kernel, grid});
    } else {
      queue({kernel, grid});
    }
  }

  /// Returns a function that queues, as one graph, the launches that `launches` makes. That may only launch.
  std::function<void()> record(const std::function<void()>& launches) {
    std::vector<Launch> series;
    recording_ = &series;
    try {
      launches();
    } catch (...) {
      recording_ = nullptr;
      throw;
    }
    recording_ = nullptr;
    return make_graph(series);
  }

  template <class T>
  void upload(Span<T> to, std::type_identity_t<std::span<const T>> from) {
    if (!from.empty()) copy_in(to.part(0, from.size()).data, from.data(), from.size_bytes());
  }

  template <class T>
  void download(std::type_identity_t<std::span<T>> to, Span<T> from) {
    if (!to.empty()) copy_out(to.data(), from.part(0, to.size()).data, to.size_bytes());
  }

 protected:
  bool is_recording() const { return recording_ != nullptr; }
  virtual void accept_address(const void* address) = 0;
  virtual void queue(const Launch& launch) = 0;

  /// This one queues the launches one by one.
  virtual std::function<void()> make_graph(const std::vector<Launch>& series) {
    return [this, series] {
      for (const Launch& launch : series) queue(launch);
    };
  }

 private:
  std::vector<Launch>* recording_ = nullptr;
};

using OpenDevice = std::function<std::unique_ptr<Device>()>;

}  // namespace tussock::cuda
