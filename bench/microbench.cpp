// The C++ calls, and the hot loops behind them.
#include <benchmark/benchmark.h>

#include "cpu/grower.h"
#include "cpu/histogram.h"
#include "cpu/partition.h"
#include "support/synthetic.h"

namespace tussock {
namespace {

using testing::make_rows;
using testing::Rows;

/// Arguments: rows, features, classes.
Rows rows_for(const benchmark::State& state) {
  return make_rows({.rows = static_cast<std::size_t>(state.range(0)),
                    .columns = static_cast<std::size_t>(state.range(1)),
                    .classes = static_cast<int>(state.range(2))});
}

void shapes(benchmark::internal::Benchmark* family) {
  family->Args({5'600, 60, 9})
      ->Args({20'000, 373, 4})
      ->Args({1'000'000, 28, 2})
      ->Unit(benchmark::kMillisecond);
}

void train_ten_rounds(benchmark::State& state) {
  const Rows rows = rows_for(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(train(rows, {.n_estimators = 10, .threads = 1}));
}
BENCHMARK(train_ten_rounds)->Apply(shapes);

void predict_ten_rounds(benchmark::State& state) {
  const Rows rows = rows_for(state);
  const Model model = train(rows, {.n_estimators = 10});
  while (state.KeepRunningBatch(state.range(0)))
    benchmark::DoNotOptimize(model.predict(rows.features, {.threads = 1}));
}
BENCHMARK(predict_ten_rounds)->Apply(shapes)->Unit(benchmark::kNanosecond);

void cut_and_bin(benchmark::State& state) {
  const Rows rows = rows_for(state);
  while (state.KeepRunning()) {
    const Cuts cuts = find_cuts(rows.features, {}, {kMostByteBins}, 1);
    benchmark::DoNotOptimize(cpu::BinnedData(rows.features, cuts, 1));
  }
}
BENCHMARK(cut_and_bin)->Apply(shapes);

/// A node that holds a random one in `spacing` of the rows.
struct NodeRows {
  NodeRows(const benchmark::State& state, std::uint32_t spacing)
      : rows(rows_for(state)),
        cuts(find_cuts(rows.features, {}, {kMostByteBins}, 1)),
        data(rows.features, cuts, 1),
        members(rows.features.rows / spacing) {
    for (std::uint32_t at = 0; at < members.size(); ++at)
      members[at] = at * spacing + random_below(1, at, spacing);
  }

  Rows rows;
  Cuts cuts;
  cpu::BinnedData data;
  Buffer<std::uint32_t> members;
};

/// Time for each cell.
void histogram(benchmark::State& state, std::uint32_t spacing) {
  const NodeRows node(state, spacing);
  const auto features = static_cast<std::uint32_t>(node.cuts.size());
  cpu::HistogramPlan plan;
  node.data.panels.plan({features, features, features, features}, 0, plan);
  const Buffer<std::int64_t> row_bins(node.rows.features.rows);
  Buffer<std::int64_t> raw(cpu::kPanelFeatures * cpu::kByteRawStride);
  while (state.KeepRunningBatch(node.members.size() * features)) {
    for (const cpu::FeatureGroup& group : plan.groups) {
      cpu::add_to_histogram(group, {}, row_bins.data(), {node.members.data(), node.members.size()},
                            raw.data());
    }
  }
}
BENCHMARK_CAPTURE(histogram, root, 1)->Apply(shapes)->Unit(benchmark::kNanosecond);
BENCHMARK_CAPTURE(histogram, deep, 32)->Apply(shapes)->Unit(benchmark::kNanosecond);

/// Time for each row.
void partition(benchmark::State& state) {
  const NodeRows node(state, 8);
  Buffer<std::uint32_t> out(node.members.size());
  cpu::Partitioner partitioner;
  while (state.KeepRunningBatch(node.members.size())) {
    partitioner.partition(node.data.columns, {0, {0, 127}}, {node.members.data(), node.members.size()},
                          out.data());
  }
}
BENCHMARK(partition)->Apply(shapes)->Unit(benchmark::kNanosecond);

}  // namespace
}  // namespace tussock

BENCHMARK_MAIN();
