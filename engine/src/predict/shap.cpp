// The part of TreeSHAP that depends on the rows, with a row in each SIMD lane. See shap_tree.h for the
// method.
#include <algorithm>

#include "data/buffer.h"
#include "data/device_reader.h"
#include "fail.h"
#include "parallel/parallel.h"
#include "predict/shap_tree.h"
#include "predict/walk.h"
#include "tussock/explain.h"
#include "tussock/sparse.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "predict/shap.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tussock::HWY_NAMESPACE {

constexpr std::size_t kShapRows = 32;

/// One tree's pass over a block. Every array has kShapRows values to an entry.
class ShapPass {
 public:
  static std::size_t scratch_floats(const ShapTree& tree) {
    return tree.levels * (1 + tree.points * (1 + tree.outputs)) * kShapRows;
  }

  ShapPass(const ShapTree& tree, float* scratch)
      : tree_(tree), scratch_(scratch), level_floats_(scratch_floats(tree) / tree.levels) {}

  /// `values` has an entry for each feature, and `credits` has `width` entries for each output.
  void run(const float* values, float* credits, std::size_t width) {
    std::fill_n(scratch_, (1 + tree_.points) * kShapRows, 1);
    thread_local std::vector<std::size_t> open;
    for (std::size_t at = 0; at <= tree_.edges.size(); ++at) {
      for (const std::size_t level = at < tree_.edges.size() ? tree_.edges[at].level : 1;
           open.size() >= level; open.pop_back()) {
        leave(open.back(), credits, width);
      }
      if (at == tree_.edges.size()) return;
      enter(at, values);
      open.push_back(at);
    }
  }

 private:
  float* follows(std::size_t level) const { return scratch_ + level * level_floats_; }
  float* products(std::size_t level) const { return follows(level) + kShapRows; }
  float* sums(std::size_t level) const { return products(level) + tree_.points * kShapRows; }

  HWY_INLINE void enter(std::size_t index, const float* values) {
    const ShapTree::Edge edge = tree_.edges[index];
    const Node split = tree_.tree->nodes[edge.parent];
    const float* HWY_RESTRICT column = values + split.index() * kShapRows;
    const float* HWY_RESTRICT followed = follows(edge.earlier_level);
    float* HWY_RESTRICT own = follows(edge.level);
    const bool is_left = edge.node == split.left;
    if (split.is_categorical()) {
      const std::vector<std::uint32_t>& set =
          tree_.tree->category_sets[static_cast<std::size_t>(split.value)];
      for (std::size_t row = 0; row < kShapRows; ++row) {
        own[row] =
            category_goes_left(split, set.data(), set.size(), column[row]) == is_left ? followed[row] : 0;
      }
    } else {
      const float if_left = is_left ? 1 : 0;
      const float if_missing = split.missing_left() ? if_left : 1 - if_left;
      for (std::size_t row = 0; row < kShapRows; ++row) {
        const float if_present = column[row] < split.value ? if_left : 1 - if_left;
        own[row] = followed[row] * (is_missing(column[row]) ? if_missing : if_present);
      }
    }
    const Node& node = tree_.tree->nodes[edge.node];
    for (std::size_t point = 0; point < tree_.points; ++point) {
      const ShapTree::Terms terms = tree_.terms[index * tree_.points + point];
      const float* HWY_RESTRICT above = products(edge.level - 1) + point * kShapRows;
      float* HWY_RESTRICT product = products(edge.level) + point * kShapRows;
      for (std::size_t row = 0; row < kShapRows; ++row) {
        const float if_astray = followed[row] != 0 ? terms.leave_factor : edge.share;
        product[row] = above[row] * (own[row] != 0 ? terms.follow_factor : if_astray);
      }
      for (std::size_t k = 0; k < tree_.outputs; ++k) {
        const float value = node.is_leaf() ? tree_.leaf_value(node, k) : 0;
        float* HWY_RESTRICT sum = sums(edge.level) + (k * tree_.points + point) * kShapRows;
        for (std::size_t row = 0; row < kShapRows; ++row) sum[row] = value * product[row];
      }
    }
  }

  HWY_INLINE void leave(std::size_t index, float* credits, std::size_t width) {
    const ShapTree::Edge edge = tree_.edges[index];
    const float* HWY_RESTRICT followed = follows(edge.earlier_level);
    const float* HWY_RESTRICT own = follows(edge.level);
    for (std::size_t k = 0; k < tree_.outputs; ++k) {
      float credit[kShapRows] = {};
      for (std::size_t point = 0; point < tree_.points; ++point) {
        const ShapTree::Terms terms = tree_.terms[index * tree_.points + point];
        const float* HWY_RESTRICT sum = sums(edge.level) + (k * tree_.points + point) * kShapRows;
        float* HWY_RESTRICT above = sums(edge.level - 1) + (k * tree_.points + point) * kShapRows;
        for (std::size_t row = 0; row < kShapRows; ++row) {
          credit[row] += sum[row] * (own[row] != 0 ? terms.follow_worth : terms.leave_worth);
          above[row] += sum[row];
        }
      }
      float* HWY_RESTRICT total = credits + (k * width + tree_.tree->nodes[edge.parent].index()) * kShapRows;
      for (std::size_t row = 0; row < kShapRows; ++row) total[row] += followed[row] * credit[row];
    }
  }

  const ShapTree& tree_;
  float* scratch_;
  std::size_t level_floats_;
};

/// Adds the trees' values for up to kShapRows rows to `result`, which has `outputs` runs of features + 1 to a
/// row.
void add_block(std::span<const ShapTree> trees, MatrixView features, std::size_t outputs, Buffer<float>& room,
               float* result) {
  const std::size_t width = features.columns + 1;
  std::size_t scratch = width * kShapRows;
  for (const ShapTree& tree : trees) scratch = std::max(scratch, ShapPass::scratch_floats(tree));
  room.ensure((1 + outputs) * width * kShapRows + scratch);
  float* values = room.data();
  float* credits = values + width * kShapRows;
  float* rest = credits + outputs * width * kShapRows;
  copy_rows(features, rest);
  for (std::size_t row = 0; row < features.rows; ++row) {
    for (std::size_t column = 0; column < features.columns; ++column)
      values[column * kShapRows + row] = rest[row * features.columns + column];
  }
  std::fill(credits, rest, 0);
  for (const ShapTree& tree : trees) {
    ShapPass(tree, rest)
        .run(values, credits + (tree.tree->leaf_vectors.empty() ? tree.tree->output : 0) * width * kShapRows,
             width);
  }
  for (std::size_t row = 0; row < features.rows; ++row) {
    for (std::size_t at = 0; at < outputs * width; ++at)
      result[row * outputs * width + at] += credits[at * kShapRows + row];
  }
}

}  // namespace tussock::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tussock {

HWY_EXPORT(add_block);

Matrix shap_values(const Model& model, MatrixView features, int threads) {
  constexpr std::size_t kTermsAtOnce = 1 << 18;
  require_on_host(features);
  if (model.ensembles().size() > 1) fail_usage("SHAP values are for a model of one ensemble");
  check_features(model.schema(), features);
  const Ensemble& ensemble = model.ensembles().front();
  const std::size_t width = features.columns + 1;
  features = with_absent_rule(features, model.schema());
  threads = resolve_threads(threads);
  Matrix result{features.rows, ensemble.outputs() * width};
  std::vector<double> expected(ensemble.base_scores.begin(), ensemble.base_scores.end());
  std::vector<Buffer<float>> rooms(threads);
  for (auto next = ensemble.trees.begin(); next != ensemble.trees.end();) {
    std::vector<ShapTree> trees;
    for (std::size_t terms = 0; next != ensemble.trees.end() && terms < kTermsAtOnce; ++next) {
      const ShapTree& tree = trees.emplace_back(*next, ensemble.outputs());
      terms += tree.terms.size();
      for (std::size_t k = 0; k < tree.outputs; ++k)
        expected[next->leaf_vectors.empty() ? next->output : k] += tree.expected[k];
    }
    parallel_blocks(features.rows, HWY_NAMESPACE::kShapRows, threads,
                    [&](std::size_t begin, std::size_t end, int worker) {
                      HWY_DYNAMIC_DISPATCH(add_block)(trees, features.slice(begin, end - begin),
                                                      ensemble.outputs(), rooms[worker], &result(begin, 0));
                    });
  }
  for (std::size_t run = 0; run < features.rows * expected.size(); ++run) {
    result.values[run * width + features.columns] = static_cast<float>(expected[run % expected.size()]);
  }
  if (ensemble.link == Link::average) {
    for (float& value : result.values) value /= static_cast<float>(ensemble.trees.size());
  }
  return result;
}

}  // namespace tussock
#endif
