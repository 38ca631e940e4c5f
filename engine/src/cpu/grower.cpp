#include "cpu/grower.h"

#include <algorithm>
#include <functional>

#include "cpu/gradients.h"
#include "parallel/parallel.h"

namespace tussock::cpu {
namespace {

constexpr std::size_t kMostShardsPerThread = 16;
constexpr std::size_t kLeastShardRows = 2048;
constexpr std::size_t kShardRowsPerLeaf = 256;
constexpr std::size_t kLeastParallelRows = 8192;
constexpr std::size_t kNodesPerThread = 16;
constexpr std::size_t kBranchesPerThread = 8;
constexpr std::uint32_t kLeastBranchDepth = 4;
constexpr std::size_t kMostExchangedSlots = 1 << 23;

/// More shards shorten the wait for the last, but a node's run of rows in each must stay long enough for
/// vectors and for fetching ahead.
std::uint32_t shard_size(std::size_t rows, const GrowthSettings& settings, int threads) {
  if (threads == 1) return std::max<std::size_t>(rows, 1);
  const std::size_t leaves =
      std::min<std::size_t>(settings.max_leaves, 1U << std::min(settings.max_depth, 30U));
  const std::size_t each =
      std::clamp<std::size_t>(rows / (threads * leaves * kShardRowsPerLeaf), 1, kMostShardsPerThread);
  return std::max(kLeastShardRows, ceil_divide(rows, each * threads));
}

}  // namespace

Grower::Grower(const BinnedData& data, const BoostingJob& job, int threads, std::size_t memory_budget)
    : data_(data),
      job_(job),
      settings_(job.growth),
      feature_rules_(job.feature_rules),
      threads_(threads),
      shard_rows_(shard_size(data.columns.rows(), job.growth, threads)),
      shards_(ceil_divide<std::size_t>(data.columns.rows(), shard_rows_)),
      finder_(job, threads, memory_budget),
      partitioners_(threads) {
  for (int worker = 0; threads > 1 && worker < threads; ++worker)
    loners_.push_back(std::make_unique<Grower>(data, job, 1, memory_budget / threads));
}

void Grower::grow(std::span<const TreeRequest> requests) {
  std::vector<OpenNode> roots = plant(requests);
  for (OpenNode& root : roots) finder_.add_root(root);
  finder_.run();
  std::size_t rows = 0;
  for (const OpenNode& root : roots) rows += root.rows;
  const bool hands_out = threads_ > 1 && settings_.max_leaves == kUnlimited && !job_.processes.are_several();
  most_handed_rows_ = hands_out ? rows / (kBranchesPerThread * threads_) : 0;
  for (OpenNode& root : roots) offer(root);
  grow_frontier();
  if (!handed_.empty()) hand_out_branches();
}

void Grower::grow_frontier() {
  while (!frontier_.empty()) {
    split_next_nodes();
    partition_families();
    count_children();
    for (Family& family : families_) finder_.add_children(family.parent, family.left, family.right);
    finder_.run();
    for (Family& family : families_) {
      offer(family.left);
      offer(family.right);
    }
    families_.clear();
  }
}

void Grower::hand_out_branches() {
  std::ranges::sort(handed_, std::greater(), &OpenNode::rows);
  branches_.resize(std::max(branches_.size(), handed_.size()));
  handed_rows_.ensure(trees_.size() * data_.columns.rows());
  std::vector<std::uint32_t*> rooms = {handed_rows_.data()};
  std::vector<std::pair<Branch*, std::uint32_t>> places;
  for (const OpenNode& node : handed_) {
    rooms.push_back(rooms.back() + node.rows);
    places.emplace_back(node.branch, node.id);
  }
  parallel_for(handed_.size(), threads_, [&](std::size_t at, int worker) {
    branches_[at].start(handed_[at].branch->nodes[handed_[at].id], shards_);
    loner(worker).grow_branch(std::move(handed_[at]), rooms[at], branches_[at]);
    branches_[at].deal_ends_to_shards(shard_rows_);
  });
  for (std::size_t at = 0; at < places.size(); ++at)
    places[at].first->graft(places[at].second, branches_[at]);
  handed_.clear();
}

/// Joins the rows of another team's node in `room`, and grows all that lies below it.
void Grower::grow_branch(OpenNode top, std::uint32_t* room, Branch& branch) {
  std::uint32_t* end = room;
  for (const Segment& segment : top.segments) end = std::copy_n(segment.rows, segment.count, end);
  top.segments = {{room, room, top.rows}};
  top.branch = &branch;
  top.id = 0;
  frontier_.push_back(std::move(top));
  grow_frontier();
}

/// Quantises and samples each tree's rows, and returns the roots.
std::vector<OpenNode> Grower::plant(std::span<const TreeRequest> requests) {
  const std::uint32_t rows = data_.columns.rows();
  trees_.resize(std::max(trees_.size(), requests.size()));
  std::vector<OpenNode> roots;
  for (const TreeRequest& request : requests) {
    GrowingTree& tree = trees_[roots.size()];
    tree.key = request.key;
    tree.kind = {request.scale.wide, settings_.counts_rows()};
    tree.rules = TreeRules(settings_, request.scale);
    data_.panels.plan(settings_.features, tree.key, tree.plan);
    tree.row_bins.ensure(std::size_t{rows} * tree.kind.words());
    tree.rows.ensure(rows);
    roots.push_back({.tree = &tree,
                     .branch = &tree.whole,
                     .key = key_for(tree.key, Draw::root),
                     .sums = {},
                     .limits = tree.rules.root_limits(),
                     .segments = std::vector<Segment>(shards_)});
  }

  std::vector<Sums> shard_sums(requests.size() * shards_);
  parallel_for(shard_sums.size(), threads_, [&](std::size_t task, int) {
    const TreeRequest& request = requests[task / shards_];
    GrowingTree& tree = trees_[task / shards_];
    const std::uint32_t begin = task % shards_ * shard_rows_;
    shard_sums[task] = quantize_rows(
        {request.gradients, request.hessians, begin, std::min(rows, begin + shard_rows_)}, tree.kind,
        make_quantizer(request.scale, key_for(tree.key, Draw::rounding), job_.share.first), settings_.rows,
        key_for(tree.key, Draw::rows), tree.row_bins.data(), &tree.rows[begin]);
    const std::uint32_t* listed = settings_.rows.keeps_all() ? &data_.all_rows[begin] : &tree.rows[begin];
    roots[task / shards_].segments[task % shards_] = {listed, &tree.rows[begin],
                                                      static_cast<std::uint32_t>(shard_sums[task].rows)};
  });

  std::vector<Sums> totals(roots.size());
  for (std::size_t task = 0; task < shard_sums.size(); ++task)
    totals[task / shards_] = totals[task / shards_] + shard_sums[task];
  job_.processes.sum_each(std::span(totals));
  for (std::size_t at = 0; at < roots.size(); ++at) {
    OpenNode& root = roots[at];
    root.sums = totals[at];
    root.rows = root.sums.rows;
    if (!settings_.counts_rows()) root.sums.rows = 0;
    root.branch->start(root.tree->rules.leaf(root.sums, root.limits), shards_);
  }
  return roots;
}

bool Grower::splits_after(const OpenNode& a, const OpenNode& b) const {
  return settings_.splits_before(b.gain, b.id, a.gain, a.id);
}

void Grower::close(OpenNode& node) {
  finder_.release(node);
  for (std::size_t shard = 0; shard < shards_; ++shard)
    node.branch->ends_by_shard[shard].push_back({node.id, node.segments[shard]});
}

/// Puts the node on the frontier if its best split is worth making.
void Grower::offer(OpenNode& node) {
  if (node.best.candidate.exists())
    node.gain = node.tree->rules.accepted_gain(node.best.left, node.sums, node.rows, node.limits);
  if (node.gain == 0) return close(node);
  if (node.rows <= most_handed_rows_ && settings_.max_depth - node.depth >= kLeastBranchDepth) {
    finder_.release(node);
    return handed_.push_back(std::move(node));
  }
  frontier_.push_back(std::move(node));
  if (settings_.max_leaves != kUnlimited)
    std::ranges::push_heap(frontier_, std::bind_front(&Grower::splits_after, this));
}

/// A lone thread goes depth first, which keeps few histograms and keeps them in cache. A team takes whole
/// levels, up to a limit, and so do processes, whatever threads each has.
std::size_t Grower::most_families() const {
  if (!job_.processes.are_several()) return threads_ == 1 ? 1 : kNodesPerThread * threads_;
  const std::size_t slots = trees_.front().plan.slots;
  return kMostExchangedSlots / (slots + 1) + 1;
}

void Grower::split_next_nodes() {
  // Under max_leaves a tree's next node depends on the children of its last.
  const bool ordered = settings_.max_leaves != kUnlimited;
  const std::size_t batch = most_families();
  while (!frontier_.empty() && families_.size() < batch) {
    if (ordered) {
      const auto is_waiting = [&](const Family& family) {
        return family.parent.tree == frontier_.front().tree;
      };
      if (std::ranges::any_of(families_, is_waiting)) return;
      std::ranges::pop_heap(frontier_, std::bind_front(&Grower::splits_after, this));
    }
    OpenNode node = std::move(frontier_.back());
    frontier_.pop_back();
    split(std::move(node));
  }
}

/// Records the split, and queues the children if one of them may split in turn.
void Grower::split(OpenNode parent) {
  GrowingTree& tree = *parent.tree;
  Branch& branch = *parent.branch;
  const auto leaves = [&] { return (branch.nodes.size() + 1) / 2; };
  if (leaves() >= settings_.max_leaves) return close(parent);

  const std::uint32_t feature = parent.best.candidate.feature;
  const auto child = [&](const Sums& sums, Draw side) {
    const NodeLimits limits =
        feature_rules_.empty() ? parent.limits
                               : tree.rules.child_limits(parent.sums, parent.limits, parent.best,
                                                         feature_rules_[feature], side == Draw::left_child);
    branch.nodes.push_back(tree.rules.leaf(sums, limits));
    return OpenNode{&tree,
                    &branch,
                    static_cast<std::uint32_t>(branch.nodes.size() - 1),
                    parent.depth + 1,
                    key_for(parent.key, side),
                    sums,
                    limits};
  };
  OpenNode left = child(parent.best.left, Draw::left_child);
  OpenNode right = child(parent.sums - parent.best.left, Draw::right_child);
  GrownNode& node = branch.nodes[parent.id];
  record_split(node, parent.best.candidate, left.sums.hessian > right.sums.hessian, parent.gain, left.id);
  if (parent.listed) {
    node.categorical = true;
    node.bin = branch.lists.size();
    branch.lists.emplace_back(*parent.listed).add_missing(node, data_.cuts[feature].has_missing);
  }

  const bool goes_on =
      tree.rules.may_split(left.sums, left.depth) || tree.rules.may_split(right.sums, right.depth);
  if (!goes_on || leaves() >= settings_.max_leaves) return close(parent);
  left.segments.resize(shards_);
  right.segments.resize(shards_);
  families_.push_back({std::move(parent), std::move(left), std::move(right)});
}

std::pair<Segment, Segment> Grower::partition(const Branch& branch, std::uint32_t id, Segment segment,
                                              int worker) {
  const GrownNode& node = branch.nodes[id];
  std::uint32_t* out = segment.room;
  const RowTest test{node.feature, node.left_codes(data_.cuts[node.feature].has_missing),
                     node.categorical ? &branch.lists[node.bin] : nullptr};
  const std::uint32_t left =
      partitioners_[worker].partition(data_.columns, test, {segment.rows, segment.count}, out);
  return {{out, out, left}, {out + left, out + left, segment.count - left}};
}

void Grower::partition_families() {
  std::size_t rows = 0;
  for (const Family& family : families_) rows += family.parent.own_rows();
  parallel_for(families_.size() * shards_, rows < kLeastParallelRows ? 1 : threads_,
               [&](std::size_t task, int worker) {
                 auto& [parent, left, right] = families_[task % families_.size()];
                 const std::size_t shard = task / families_.size();
                 std::tie(left.segments[shard], right.segments[shard]) =
                     partition(*parent.branch, parent.id, parent.segments[shard], worker);
               });
}

void Grower::add_to_scores(std::size_t index, float* scores) {
  GrowingTree& tree = trees_[index];
  const std::uint32_t rows = data_.columns.rows();
  parallel_for(shards_, threads_, [&](std::size_t shard, int worker) {
    std::vector<Branch::End> waiting;
    if (settings_.rows.keeps_all()) {
      waiting = tree.whole.ends_by_shard[shard];
    } else {
      const std::uint32_t begin = shard * shard_rows_;
      waiting = {{0, {&data_.all_rows[begin], &tree.rows[begin], std::min(shard_rows_, rows - begin)}}};
    }
    while (!waiting.empty()) {
      const auto [id, segment] = waiting.back();
      waiting.pop_back();
      const GrownNode& node = tree.whole.nodes[id];
      if (node.left == 0) {
        for (const float value = node.value; const std::uint32_t row : std::span(segment.rows, segment.count))
          scores[row] += value;
      } else {
        const auto [left, right] = partition(tree.whole, id, segment, worker);
        waiting.insert(waiting.end(), {{node.left, left}, {node.left + 1, right}});
      }
    }
  });
}

void Grower::count_children() {
  left_rows_.clear();
  for (const Family& family : families_) left_rows_.push_back(family.left.own_rows());
  job_.processes.sum_each(std::span(left_rows_));
  for (std::size_t at = 0; at < families_.size(); ++at) {
    families_[at].left.rows = left_rows_[at];
    families_[at].right.rows = families_[at].parent.rows - left_rows_[at];
  }
}

}  // namespace tussock::cpu
