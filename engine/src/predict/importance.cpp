#include <numeric>

#include "tussock/model.h"

namespace tussock {

std::vector<double> feature_importances(const Model& model, std::size_t ensemble) {
  const Ensemble& trees = model.ensembles().at(ensemble);
  std::vector<double> shares(model.schema().features.size());
  for (const Tree& tree : trees.trees) {
    const double whole =
        trees.link == Link::average ? std::accumulate(tree.gains.begin(), tree.gains.end(), 0.0) : 1;
    for (std::size_t at = 0; at < tree.nodes.size() && whole > 0; ++at) {
      if (!tree.nodes[at].is_leaf()) shares[tree.nodes[at].index()] += tree.gains[at] / whole;
    }
  }
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) share = total > 0 ? share / total : 0;
  return shares;
}

}  // namespace tussock
