#include "feature_stream.h"
#include "jobs.h"

namespace tussock::cuda {
namespace {

/// An ensemble's trees end to end.
struct FlatTrees {
  explicit FlatTrees(const Ensemble& ensemble) {
    for (const Tree& tree : ensemble.trees) {
      extents.push_back(
          {nodes.size(), leaf_values.size(), set_starts.size() - 1, tree.output, !tree.leaf_vectors.empty()});
      nodes.insert(nodes.end(), tree.nodes.begin(), tree.nodes.end());
      leaf_values.insert(leaf_values.end(), tree.leaf_vectors.begin(), tree.leaf_vectors.end());
      for (const std::vector<std::uint32_t>& set : tree.category_sets) {
        categories.insert(categories.end(), set.begin(), set.end());
        set_starts.push_back(categories.size());
      }
    }
  }

  std::vector<TreeExtent> extents;
  std::vector<Node> nodes;
  std::vector<float> leaf_values;
  std::vector<std::size_t> set_starts = {0};
  std::vector<std::uint32_t> categories;
};

}  // namespace

void predict(Device& device, const Ensemble& ensemble, MatrixView features, std::span<float> predictions,
             int threads) {
  const FlatTrees flat(ensemble);
  const std::size_t width = linked_outputs(ensemble.link, ensemble.outputs());
  const std::size_t staged_columns = features.data.on_device ? 0 : features.columns;
  const std::size_t stretch_rows =
      rows_per_stretch(features.rows, staged_columns + width, usable_bytes(device));
  PredictRows kernel = {};
  kernel.link = ensemble.link;
  Span<float> staging;
  const auto for_each_array = [&](const auto& visit) {
    visit(kernel.base_scores, ensemble.base_scores);
    visit(kernel.trees, flat.extents);
    visit(kernel.nodes, flat.nodes);
    visit(kernel.leaf_values, flat.leaf_values);
    visit(kernel.set_starts, flat.set_starts);
    visit(kernel.categories, flat.categories);
  };
  const auto memory = allocate(device, [&](Arena& arena) {
    for_each_array([&](auto& array, const auto& values) { arena.carve(array, values.size()); });
    arena.carve(staging, stretch_rows * staged_columns);
    arena.carve(kernel.predictions, stretch_rows * width);
  });
  for_each_array([&](const auto& array, const auto& values) { device.upload(array, values); });

  for (std::size_t first = 0; first < features.rows; first += stretch_rows) {
    const std::size_t rows = smaller(stretch_rows, features.rows - first);
    kernel.features = place_on_device(device, features.slice(first, rows), staging, threads);
    device.launch(kernel, device.limits().grid_for(rows));
    device.download(predictions.subspan(first * width, rows * width), kernel.predictions);
  }
}

}  // namespace tussock::cuda
