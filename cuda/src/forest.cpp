// Grows a batch of trees level by level. The host's CartBuilders hand out nodes, and the device, which holds
// the samples, finds their splits and partitions them.
#include <algorithm>
#include <numeric>

#include "feature_stream.h"
#include "jobs.h"
#include "parallel/parallel.h"
#include "train/cart_builder.h"

namespace tussock::cuda {
namespace {

/// The host holds the batch's samples and nodes too.
constexpr std::size_t kMostBatchSamples = std::size_t{1} << 25;
constexpr std::size_t kMostTasks = std::size_t{1} << 20;

class ForestGrower {
 public:
  ForestGrower(Device& device, const ForestJob& job)
      : device_(device), job_(job), features_(job.data.features, job.cuts, usable_bytes(device)) {
    kernel_.settings = job.cart;
    kernel_.samples_per_tree = job.bagging.most_samples();
    kernel_.order_size = feature_order_size(job.cart.features);
    batch_ = std::clamp<std::size_t>(kMostBatchSamples / kernel_.samples_per_tree, 1, job.trees);
    const Carving carving = [this](Arena& arena) { carve(arena); };
    while (batch_ > 1 && bytes_for(carving) > usable_bytes(device))
      batch_ = ceil_divide<std::size_t>(batch_, 2);
    memory_ = allocate(device, carving);
    features_.fill(device, job.threads);
    kernel_.codes = features_.codes();
  }

  std::vector<Tree> grow(const TreeCounter& count) {
    std::vector<Tree> trees(job_.trees);
    std::vector<CartBuilder> all_builders(batch_, CartBuilder(job_));
    for (std::size_t first = 0; first < job_.trees; first += batch_) {
      const auto builders = std::span(all_builders).first(std::min(batch_, job_.trees - first));
      parallel_for(builders.size(), job_.threads,
                   [&](std::size_t tree, int) { builders[tree].start(first + tree); });
      for (std::size_t tree = 0; tree < builders.size(); ++tree) upload_samples(builders[tree], tree);
      while (grow_level(builders)) count(static_cast<int>(first));
      for (std::size_t tree = 0; tree < builders.size(); ++tree) {
        if (job_.categories.rows > 0) device_.download(builders[tree].samples().rows, samples_of(tree).rows);
        device_.download(builders[tree].samples().labels, samples_of(tree).labels);
        device_.download(builders[tree].samples().weights, samples_of(tree).weights);
      }
      parallel_for(builders.size(), job_.threads,
                   [&](std::size_t tree, int) { trees[first + tree] = builders[tree].finish(); });
      count(static_cast<int>(first + builders.size()));
    }
    return trees;
  }

 private:
  void carve(Arena& arena) {
    const std::size_t samples = batch_ * kernel_.samples_per_tree;
    features_.carve(arena);
    arena.carve(kernel_.samples.rows, samples);
    arena.carve(kernel_.samples.labels, samples);
    arena.carve(kernel_.samples.weights, samples);
    arena.carve(kernel_.samples.codes, samples);
    arena.carve(kernel_.samples.rounded_weights, samples);
    arena.carve(kernel_.samples.rounded_targets, samples);
    arena.carve(kernel_.samples.category_means, samples);
    arena.carve(kernel_.feature_orders, batch_ * kernel_.order_size);
    arena.carve(kernel_.tasks, std::clamp<std::size_t>(samples / 8, batch_, std::max(kMostTasks, batch_)));
    arena.carve(kernel_.splits, kernel_.tasks.size);
  }

  SampleArrays samples_of(std::size_t tree) const {
    return kernel_.samples.part(tree * kernel_.samples_per_tree, kernel_.samples_per_tree);
  }

  void upload_samples(CartBuilder& builder, std::size_t tree) {
    device_.upload(samples_of(tree).rows, builder.samples().rows);
    device_.upload(samples_of(tree).labels, builder.samples().labels);
    device_.upload(samples_of(tree).weights, builder.samples().weights);
    device_.upload(kernel_.feature_orders.nth(tree, kernel_.order_size), builder.feature_order());
  }

  /// Returns false if no node was waiting.
  bool grow_level(std::span<CartBuilder> builders) {
    tasks_.clear();
    for (std::uint32_t tree = 0; tree < builders.size(); ++tree) {
      while (tasks_.size() < kernel_.tasks.size) {
        const std::optional<CartNode> node = builders[tree].next_node();
        if (!node) break;
        tasks_.push_back({*node, tree});
      }
    }
    // Most nodes are tiny, and get one warp each. Both parts stay in order of tree.
    const auto is_small = [](const CartTask& task) { return task.node.rows <= kWarp; };
    const std::size_t small = std::stable_partition(tasks_.begin(), tasks_.end(), is_small) - tasks_.begin();
    splits_.resize(tasks_.size());
    device_.upload(kernel_.tasks, tasks_);
    launch(small, tasks_.size(), kUsualThreads);
    launch(0, small, kWarp);
    device_.download(splits_, kernel_.splits);
    parallel_for(builders.size(), job_.threads, [&](std::size_t tree, int) {
      for (const auto part : {std::span(tasks_).first(small), std::span(tasks_).subspan(small)}) {
        // Clang 14 cannot compile the subrange that equal_range() would return.
        const auto first = std::ranges::lower_bound(part, tree, {}, &CartTask::tree);
        for (const CartTask& task :
             std::span(first, std::ranges::upper_bound(part, tree, {}, &CartTask::tree))) {
          builders[tree].report(task.node, splits_[&task - tasks_.data()]);
        }
      }
    });
    return !tasks_.empty();
  }

  void launch(std::size_t begin, std::size_t end, std::uint32_t threads) {
    if (begin == end) return;
    SplitCartNodes kernel = kernel_;
    kernel.tasks = kernel_.tasks.part(begin, end - begin);
    kernel.splits = kernel_.splits.part(begin, end - begin);
    device_.launch(kernel, {end - begin, threads, SplitCartNodes::shared_bytes(threads)});
  }

  Device& device_;
  const ForestJob& job_;
  CodedFeatures features_;
  std::size_t batch_ = 0;
  SplitCartNodes kernel_ = {};
  std::shared_ptr<std::byte> memory_;
  std::vector<CartTask> tasks_;
  std::vector<CartSplit> splits_;
};

}  // namespace

std::vector<Tree> grow_forest(Device& device, const ForestJob& job, const TreeCounter& count) {
  return ForestGrower(device, job).grow(count);
}

}  // namespace tussock::cuda
