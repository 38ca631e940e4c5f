#include "predict/shap_tree.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "fail.h"

namespace tussock {
namespace {

constexpr std::size_t kMostLevels = 2048;

struct Point {
  double place;
  double weight;
};

/// On [0, 1], by Newton's method on the Legendre polynomial.
std::vector<Point> gauss_legendre(int count) {
  std::vector<Point> points;
  for (int root = 0; root < count; ++root) {
    double x = std::cos(std::numbers::pi * (root + 0.75) / (count + 0.5));
    double slope = 1;
    for (int step = 0; step < 6; ++step) {
      double value = 1;
      double lower = 0;
      for (int degree = 1; degree <= count; ++degree) {
        lower = std::exchange(value, ((2 * degree - 1) * x * value - (degree - 1) * lower) / degree);
      }
      slope = count * (x * value - lower) / (x * x - 1);
      x -= value / slope;
    }
    points.push_back({(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)});
  }
  return points;
}

float share_of_cover(const Tree& tree, std::uint32_t parent, std::uint32_t child) {
  const std::uint32_t left = tree.nodes[parent].left;
  const double both = double{tree.covers[left]} + tree.covers[left + 1];
  return both > 0 ? static_cast<float>(tree.covers[child] / both) : 0.5F;
}

/// What a path has gathered down to one level.
struct Level {
  std::uint32_t feature = 0;
  std::size_t features = 0;
  double share = 1;
  double feature_share = 1;
};

}  // namespace

ShapTree::ShapTree(const Tree& source, std::size_t ensemble_outputs)
    : tree(&source), outputs(source.leaf_vectors.empty() ? 1 : ensemble_outputs), expected(outputs) {
  std::vector<Level> path = {{}};
  std::vector<std::pair<double, double>> feature_shares;  // By edge: before it, and after.
  for (std::vector<Edge> waiting = {{0, 0, 0, 0, 1}}; !waiting.empty();) {
    Edge edge = waiting.back();
    waiting.pop_back();
    if (edge.level > kMostLevels)
      fail_usage("SHAP values take trees up to {} deep; set max_depth", kMostLevels);
    if (edge.level > 0) {
      path.resize(edge.level);
      const std::uint32_t feature = source.nodes[edge.parent].index();
      for (edge.earlier_level = edge.level - 1;
           edge.earlier_level > 0 && path[edge.earlier_level].feature != feature;)
        --edge.earlier_level;
      const double before = path[edge.earlier_level].feature_share;
      path.push_back({feature, path.back().features + (edge.earlier_level == 0 ? 1 : 0),
                      path.back().share * edge.share, before * edge.share});
      feature_shares.emplace_back(before, path.back().feature_share);
      edges.push_back(edge);
      levels = std::max(levels, path.size());
      points = std::max(points, (path.back().features + 1) / 2);
    }
    const Node& node = source.nodes[edge.node];
    for (std::size_t k = 0; node.is_leaf() && k < outputs; ++k)
      expected[k] += path.back().share * leaf_value(node, k);
    for (std::uint32_t side = 0; !node.is_leaf() && side < 2; ++side) {
      waiting.push_back({edge.node, node.left + side, edge.level + 1, 0,
                         share_of_cover(source, edge.node, node.left + side)});
    }
  }

  // A feature that comes again replaces its factor, and the edge takes back what the earlier one will claim
  // below it.
  const std::vector<Point> rule = gauss_legendre(static_cast<int>(points));
  terms.reserve(edges.size() * points);
  for (const auto& [before, after] : feature_shares) {
    for (const auto [t, weight] : rule) {
      const double earlier = before * (1 - t) + t;
      const double followed = after * (1 - t) + t;
      const double claimed = (1 - before) / earlier;
      terms.push_back({static_cast<float>(followed / earlier), static_cast<float>(after * (1 - t) / earlier),
                       static_cast<float>(weight * ((1 - after) / followed - claimed)),
                       static_cast<float>(weight * (-1 / (1 - t) - claimed))});
    }
  }
}

}  // namespace tussock
