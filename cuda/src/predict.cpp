#include "predict/predict.h"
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

void predict(Device& device, const Ensemble& ensemble, const PredictionJob& job) {
  const FlatTrees flat(ensemble);
  PredictRows kernel = {};
  kernel.link = job.link(ensemble);
  const std::size_t width = linked_outputs(kernel.link, ensemble.outputs());
  const std::size_t margins_per_row = job.base_margins.empty() ? 0 : ensemble.outputs();
  StagedRows staged(job.features, width + margins_per_row, usable_bytes(device));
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
    staged.carve(arena);
    arena.carve(kernel.base_margins, staged.stretch_rows() * margins_per_row);
    arena.carve(kernel.predictions, staged.stretch_rows() * width);
  });
  for_each_array([&](const auto& array, const auto& values) { device.upload(array, values); });

  for (std::size_t first = 0; first < job.features.rows; first += staged.stretch_rows()) {
    kernel.features = staged.place(device, first, job.threads);
    const std::size_t rows = kernel.features.rows;
    device.upload(kernel.base_margins,
                  job.base_margins.subspan(first * margins_per_row, rows * margins_per_row));
    device.launch(kernel, device.limits().grid_for(rows));
    device.download(job.predictions.subspan(first * width, rows * width), kernel.predictions);
  }
}

}  // namespace tussock::cuda
