// Each thread grows whole trees, depth first, so that a subtree's rows stay in its cache.
#include "cpu/forest.h"

#include <atomic>

#include "cpu/cart_splitter.h"
#include "parallel/parallel.h"

namespace tussock::cpu {

std::vector<Tree> grow_forest(const ForestJob& job, const TreeCounter& count) {
  struct alignas(64) Worker {
    CartBuilder builder;
    std::unique_ptr<CartSplitter> splitter;
  };
  const auto columns = job.bins.get<CodedColumns>(job.data.features, job.cuts, job.threads);
  const auto rows = job.bins.get<CodedRows>(*columns, job.cuts.size(), job.threads);
  std::vector<Worker> workers;
  workers.reserve(job.threads);
  for (int worker = 0; worker < job.threads; ++worker) {
    workers.push_back({CartBuilder(job), make_cart_splitter(job, *columns, *rows)});
  }

  std::vector<Tree> trees(job.trees);
  std::atomic<int> finished = 0;
  parallel_for(job.trees, job.threads, [&](std::size_t tree, int worker) {
    auto& [builder, splitter] = workers[worker];
    builder.start(tree);
    while (const std::optional<CartNode> node = builder.next_node()) {
      builder.report(*node, splitter->split(*node, builder.samples(), builder.feature_order()));
    }
    trees[tree] = builder.finish();
    const int done = ++finished;
    if (worker == 0 && done < std::ssize(trees)) count(done);  // Worker 0 is the calling thread.
  });
  count(finished);
  return trees;
}

}  // namespace tussock::cpu
