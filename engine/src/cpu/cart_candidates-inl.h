// Scores the candidate splits of a CART node, with one candidate in each SIMD lane. Included once for each
// target by cart_splitter.cpp.
//
// For every channel it needs the sum over the rows whose code is at most the candidate's. Where candidates
// are few it compares every row with all of them, which needs no sorting and has no branch; otherwise it
// takes the running sum of a histogram. Candidates of several features queue up and are scored together.

HWY_BEFORE_NAMESPACE();
namespace tussock::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Integers = hn::CappedTag<std::int32_t, 16>;
constexpr std::size_t kCandidateRun = HWY_MAX(8, hn::MaxLanes(Integers()));

HWY_INLINE std::size_t in_whole_runs(std::size_t count) {
  return (count + kCandidateRun - 1) & ~(kCandidateRun - 1);
}

/// Values to sum, for a range of the node's rows.
struct Channel {
  const std::int32_t* values;
  std::uint32_t begin;
  std::uint32_t end;
  std::int32_t total;
};

/// Sums one channel for `Vectors` vectors of candidates.
template <std::size_t Vectors>
HWY_INLINE void sum_by_comparing(const Channel& channel, const std::int32_t* codes, const std::int32_t* bins,
                                 std::int32_t* sums) {
  const Integers integers;
  hn::Vec<Integers> limits[Vectors];
  hn::Vec<Integers> lefts[Vectors];
  for (std::size_t at = 0; at < Vectors; ++at) {
    limits[at] = hn::Add(hn::Load(integers, bins + at * hn::Lanes(integers)), hn::Set(integers, 1));
    lefts[at] = hn::Zero(integers);
  }
  for (std::size_t row = channel.begin; row < channel.end; ++row) {
    const auto code = hn::Set(integers, codes[row]);
    const auto value = hn::Set(integers, channel.values[row]);
    for (std::size_t at = 0; at < Vectors; ++at) {
      lefts[at] = hn::Add(lefts[at], hn::IfThenElseZero(hn::Gt(limits[at], code), value));
    }
  }
  for (std::size_t at = 0; at < Vectors; ++at)
    hn::Store(lefts[at], integers, sums + at * hn::Lanes(integers));
}

/// Moves a histogram into its running sums, and leaves it zeroed.
HWY_INLINE void drain_histogram(std::int32_t* histogram, std::size_t size, std::int32_t* sums) {
  const Integers integers;
  const auto lanes = static_cast<std::int32_t>(hn::Lanes(integers));
  const auto last = hn::IndicesFromVec(integers, hn::Set(integers, lanes - 1));
  auto carried = hn::Zero(integers);
  for (std::size_t at = 0; at < size; at += lanes) {
    auto running = hn::Load(integers, histogram + at);
    hn::Store(hn::Zero(integers), integers, histogram + at);
#if HWY_TARGET != HWY_SCALAR
    // Moves within a block of four lanes are much cheaper than those between blocks.
    running = hn::Add(running, hn::ShiftLeftLanes<1>(integers, running));
    running = hn::Add(running, hn::ShiftLeftLanes<2>(integers, running));
#endif
    HWY_UNROLL(2)
    for (std::int32_t shift = 4; shift < lanes; shift *= 2) {
      const auto block_end = hn::Or(hn::Iota(integers, -shift), hn::Set(integers, 3));
      const auto earlier = hn::IndicesFromVec(integers, hn::Max(block_end, hn::Zero(integers)));
      running = hn::Add(
          running, hn::IfThenZeroElse(hn::FirstN(integers, shift), hn::TableLookupLanes(running, earlier)));
    }
    hn::Store(hn::Add(running, carried), integers, sums + at);
    carried = hn::Add(carried, hn::TableLookupLanes(running, last));
  }
}

class CandidateQueue {
 public:
  explicit CandidateQueue(const CartSettings& settings) : settings_(settings) {}

  /// `channels` are the classes, or else the weights and then the targets; and last the row counts, if
  /// min_samples_leaf needs them. No feature will have more than `most_candidates`.
  void start(std::span<const Channel> channels, std::uint32_t rows, std::int32_t weight,
             std::int32_t least_weight, std::size_t most_candidates) {
    constexpr std::size_t kLeastCapacity = 512;
    channels_ = channels;
    rows_ = rows;
    weight_ = weight;
    least_weight_ = least_weight;
    best_ = {};
    // An odd number of cache lines keeps the channels in different cache sets.
    capacity_ = (ceil_divide<std::size_t>(larger(kLeastCapacity, most_candidates), 16) | 1) * 16;
    bins_.ensure(capacity_);
    histogram_.ensure(capacity_);
    left_weights_.ensure(capacity_);
    terms_.ensure(capacity_);
    scores_.ensure(capacity_);
    sums_.ensure(capacity_ * channels.size());
  }

  /// Queues the cheapest set of candidates that covers every way to part the rows. Overwrites `codes`.
  void add_all(Candidate kind, std::int32_t* codes, std::uint32_t bins) {
    const std::size_t compared = in_whole_runs(smaller(rows_, bins));
    const std::size_t cells = settings_.impurity == Impurity::variance ? 2 * rows_ : rows_;
    const std::size_t spanned = in_whole_runs(bins > 2 * rows_ ? rows_ : bins);
    // In cycles: comparing a row with a vector takes one, and so does adding it to a histogram.
    const std::size_t vectors = hn::Lanes(Integers());
    const bool compares = cells * compared / vectors <=
                          (bins > 2 * rows_ ? 6 : 2) * cells + 4 * channels_.size() * spanned / vectors;
    if (compares && rows_ < bins) {
      std::int32_t* chosen = queue(kind, compared);
      // Spare lanes hold stale codes, so they get a bin that sends nothing left.
      for (std::uint32_t at = 0; at < in_whole_runs(rows_); ++at)
        chosen[at] = codes[at] | (at < rows_ ? 0 : -1);
      return compare(codes, compared);
    }
    if (!compares && bins > 2 * rows_) return add_occupied(kind, codes, bins);
    std::int32_t* chosen = queue(kind, in_whole_runs(bins));
    for (std::size_t at = 0; at < in_whole_runs(bins); ++at) chosen[at] = static_cast<std::int32_t>(at);
    compares ? compare(codes, in_whole_runs(bins)) : tally(codes, in_whole_runs(bins));
  }

  /// Queues every bin of a feature in which only `entries` differ from the `usual` code, at a cost that does
  /// not grow with the other rows. With Missing::right, code 0 counts as `bins`.
  void add_sparse(Candidate kind, std::span<const SparseEntry> entries, std::uint32_t usual,
                  std::uint32_t bins) {
    const auto slot_of = [&](std::uint32_t code) {
      return code == 0 && kind.missing == Missing::right ? bins : code;
    };
    const std::size_t count = in_whole_runs(bins + 1);
    std::int32_t* chosen = queue(kind, count);
    std::iota(chosen, chosen + count, 0);
    for (std::size_t at = 0; at < channels_.size(); ++at) {
      const Channel channel = channels_[at];
      std::int32_t rest = channel.total;
      for (const auto [place, code] : entries) {
        const std::int32_t value =
            place - channel.begin < channel.end - channel.begin ? channel.values[place] : 0;
        histogram_[slot_of(code)] += value;
        rest -= value;
      }
      histogram_[slot_of(usual)] += rest;
      drain_histogram(histogram_.data(), count, sums_of(at) + size_);
    }
    size_ += count;
  }

  /// Queues the candidates of the last add_all() again, with the missing rows, which have code 0, on the
  /// right.
  void repeat_with_missing_right() {
    const Entry last = entries_.back();
    const std::size_t first = entries_.size() > 1 ? entries_[entries_.size() - 2].end : 0;
    const std::size_t count = last.end - first;
    const std::size_t zero = std::find(&bins_[first], &bins_[last.end], 0) - bins_.data();
    // If this empties the queue, the copies go over the originals or before them.
    std::memmove(queue({kNoScore, last.kind.feature, Missing::right}, count), &bins_[first],
                 count * sizeof(std::int32_t));
    const Integers integers;
    for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
      std::int32_t* sums = sums_of(channel);
      const auto missing = hn::Set(integers, sums[zero]);
      for (std::size_t at = 0; at < count; at += hn::Lanes(integers)) {
        // Spare lanes send nothing left, and stay so.
        const auto left = hn::Max(hn::Load(integers, sums + first + at), missing);
        hn::Store(hn::Sub(left, missing), integers, sums + size_ + at);
      }
    }
    size_ += count;
  }

  void add_one(Candidate candidate, const std::int32_t* codes) {
    std::fill_n(queue(candidate, kCandidateRun), kCandidateRun, candidate.bin);
    compare(codes, kCandidateRun);
  }

  /// Scores what is queued, and returns the best so far.
  const Candidate& best() {
    if (size_ > 0) settings_.impurity == Impurity::entropy ? score<true>() : score<false>();
    return best_;
  }
  bool left_is_heavier() const { return best_left_weight_ > weight_ - best_left_weight_; }

 private:
  struct Entry {
    Candidate kind;
    std::size_t end;
  };

  /// Returns where the bins of the next `count` candidates go.
  std::int32_t* queue(const Candidate& kind, std::size_t count) {
    if (size_ + count > capacity_) best();
    entries_.push_back({kind, size_ + count});
    return &bins_[size_];
  }

  std::int32_t* sums_of(std::size_t channel) { return &sums_[channel * capacity_]; }

  template <std::size_t Vectors>
  HWY_INLINE void compare_vectors(const std::int32_t* codes, std::size_t end) {
    const std::size_t step = Vectors * hn::Lanes(Integers());
    for (; size_ + step <= end; size_ += step) {
      for (std::size_t at = 0; at < channels_.size(); ++at) {
        sum_by_comparing<Vectors>(channels_[at], codes, &bins_[size_], sums_of(at) + size_);
      }
    }
  }

  void compare(const std::int32_t* codes, std::size_t count) {
    const std::size_t end = size_ + count;
    compare_vectors<4>(codes, end);
    compare_vectors<2>(codes, end);
    compare_vectors<1>(codes, end);
  }

  void tally(const std::int32_t* HWY_RESTRICT codes, std::size_t count) {
    std::int32_t* HWY_RESTRICT histogram = histogram_.data();
    for (std::size_t at = 0; at < channels_.size(); ++at) {
      const Channel channel = channels_[at];
      HWY_UNROLL(4)
      for (std::size_t row = channel.begin; row < channel.end; ++row)
        histogram[codes[row]] += channel.values[row];
      drain_histogram(histogram, count, sums_of(at) + size_);
    }
    size_ += count;
  }

  /// Most bins are empty, so the codes are replaced by their ranks among those that occur.
  void add_occupied(const Candidate& kind, std::int32_t* codes, std::uint32_t bins) {
    occupied_.assign(ceil_divide(bins, 64U), 0);
    ranks_.ensure(bins);
    for (std::size_t row = 0; row < rows_; ++row)
      occupied_[codes[row] >> 6] |= std::uint64_t{1} << (codes[row] & 63);
    std::size_t count = 0;
    for (const std::uint64_t bits : occupied_) count += hwy::PopCount(bits);
    std::int32_t* chosen = queue(kind, in_whole_runs(count));
    std::int32_t rank = 0;
    for (std::size_t word = 0; word < occupied_.size(); ++word) {
      for (std::uint64_t bits = occupied_[word]; bits != 0; bits &= bits - 1) {
        chosen[rank] = static_cast<std::int32_t>(word * 64 + std::countr_zero(bits));
        ranks_[chosen[rank]] = rank;
        ++rank;
      }
    }
    std::fill(chosen + count, chosen + in_whole_runs(count), chosen[count - 1]);
    for (std::size_t row = 0; row < rows_; ++row) codes[row] = ranks_[codes[row]];
    tally(codes, in_whole_runs(count));
  }

  template <bool Entropy>
  void score() {
    const std::size_t size = in_whole_runs(std::exchange(size_, 0));
    const bool counted = settings_.min_samples_leaf > 1;
    const bool regression = settings_.impurity == Impurity::variance;
    const std::size_t scored_end = channels_.size() - (counted ? 1 : 0);
    const std::int32_t weight = weight_;
    const std::int32_t least_weight = least_weight_;
    std::int32_t* HWY_RESTRICT left_weights = left_weights_.data();
    float* HWY_RESTRICT terms = terms_.data();
    std::int32_t* HWY_RESTRICT scores = scores_.data();

    for (std::size_t channel = 0; channel < (regression ? 1 : scored_end); ++channel) {
      const std::int32_t* HWY_RESTRICT sums = sums_of(channel);
      for (std::size_t at = 0; at < size; ++at)
        left_weights[at] = (channel > 0 ? left_weights[at] : 0) + sums[at];
    }
    for (std::size_t first = regression ? 1 : 0, channel = first; channel < scored_end; ++channel) {
      const std::int32_t* HWY_RESTRICT sums = sums_of(channel);
      const std::int32_t total = channels_[channel].total;
      for (std::size_t at = 0; at < size; ++at) {
        const float term = channel_term<Entropy>(sums[at], total, left_weights[at], weight);
        terms[at] = channel > first ? terms[at] + term : term;
      }
    }
    if (counted) {
      const std::int32_t* HWY_RESTRICT left_rows = sums_of(scored_end);
      const auto least = static_cast<std::int32_t>(settings_.min_samples_leaf);
      const auto rows = static_cast<std::int32_t>(rows_);
      for (std::size_t at = 0; at < size; ++at) {
        left_weights[at] &= smaller(left_rows[at], rows - left_rows[at]) >= least ? -1 : 0;
      }
    }
    std::int32_t highest = kNoScore;
    for (std::size_t at = 0; at < size; ++at) {
      scores[at] = cart_score<Entropy>(terms[at], left_weights[at], weight, least_weight);
      highest = larger(highest, scores[at]);
    }
    // Entries come in the order that is_better() prefers, so only a higher score can win.
    if (highest > best_.score) keep_first_with(highest);
    entries_.clear();
  }

  void keep_first_with(std::int32_t score) {
    const Integers integers;
    std::size_t end = 0;
    for (std::size_t at = 0; end == 0 || at < end; at += hn::Lanes(integers)) {
      auto matches = hn::Eq(hn::Load(integers, &scores_[at]), hn::Set(integers, score));
      if (hn::AllFalse(integers, matches)) continue;
      if (end == 0) {
        const Entry& entry = *std::ranges::upper_bound(entries_, at, {}, &Entry::end);
        end = entry.end;
        best_ = {score, entry.kind.feature, entry.kind.missing, kUnlimited};
      }
      const auto bins = hn::IfThenElse(matches, hn::Load(integers, &bins_[at]),
                                       hn::Set(integers, hwy::LimitsMax<std::int32_t>()));
      const auto lowest = hn::MinOfLanes(integers, bins);
      if (static_cast<std::uint32_t>(hn::GetLane(lowest)) >= best_.bin) continue;
      best_.bin = hn::GetLane(lowest);
      best_left_weight_ = left_weights_[at + hn::FindFirstTrue(integers, hn::Eq(bins, lowest))];
    }
  }

  const CartSettings settings_;
  std::span<const Channel> channels_;
  std::uint32_t rows_ = 0;
  std::int32_t weight_ = 0;
  std::int32_t least_weight_ = 1;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::vector<Entry> entries_;
  Buffer<std::int32_t> bins_;
  Buffer<std::int32_t> sums_;
  Buffer<std::int32_t> left_weights_;
  Buffer<float> terms_;
  Buffer<std::int32_t> scores_;
  Buffer<std::int32_t> histogram_;
  std::vector<std::uint64_t> occupied_;
  Buffer<std::int32_t> ranks_;
  Candidate best_;
  std::int32_t best_left_weight_ = 0;
};

}  // namespace tussock::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
