#include "train/checkpoint.h"

#include <fmt/ranges.h>

#include "fail.h"
#include "parse_text.h"

namespace tussock {
namespace {

constexpr const char* kFingerprint = "checkpoint_fingerprint";
constexpr const char* kBestRound = "checkpoint_best_round";
constexpr const char* kBestValue = "checkpoint_best_value";

class Fingerprint {
 public:
  template <class T>
  void add(std::span<const T> values) {
    const std::span bytes = std::as_bytes(values);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(key_)) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], std::min(sizeof(word), bytes.size() - at));
      key_ = derive_key(key_, word);
    }
    key_ = derive_key(key_, bytes.size());
  }

  /// Rows are summed, each with its number, so that it does not matter which process holds which.
  void add(const Dataset& data, MatrixView features, const Processes& holders) {
    const std::size_t first_row = holders.share(features.rows).first;
    std::uint64_t sum = 0;
    for (std::size_t row = 0; row < features.rows; ++row) {
      Fingerprint own;
      own.key_ = first_row + row;
      const MatrixView cells = features.slice(row, 1);
      const std::size_t first = cells.is_sparse() ? cells.sparse.row_starts[0] : 0;
      const std::size_t step = cells.is_sparse() ? 1 : cells.column_stride;
      if (cells.is_sparse()) own.add(cells.sparse.columns_of(0));
      for (std::size_t at = 0; at < cells.entry_count(); ++at) {
        own.key_ = derive_key(own.key_, same_bits<std::uint32_t>(cells.data[first + at * step]));
      }
      const auto add_part = [&](const auto column) {
        const std::size_t width = column.size() / features.rows;
        own.add(column.subspan(row * width, width));
      };
      for (const std::span<const float> column : {data.labels, data.weights, data.base_margins})
        add_part(column);
      add_part(data.groups);
      sum += own.key_;
    }
    key_ = derive_key(key_, holders.sum(sum));
  }

  std::string text() const { return fmt::format("{:016x}", key_); }

 private:
  std::uint64_t key_ = 0;
};

void check_continues(const Model& model, const Ensemble& fresh, const Schema& schema) {
  const Ensemble& earlier = model.ensembles().front();
  if (model.ensembles().size() > 1) fail_usage("a model of several ensembles cannot be trained further");
  if (earlier.link != fresh.link || earlier.outputs() != fresh.outputs()) {
    fail_usage("the model to start from has another learner, kind of objective or number of outputs");
  }
  if (model.schema().features != schema.features || model.schema().classes != schema.classes) {
    fail_data("the model to start from has other features, categories or classes than the data");
  }
  if (model.schema().absent != schema.absent && schema.trained_on != Storage::dense) {
    fail_usage("the model to start from reads absent entries as {0}; set absent to {0}",
               schema.absent == Absent::zero ? "missing" : "zero");
  }
}

/// Only the first process needs to see the file.
std::optional<Model> load_in_first_process(const std::filesystem::path& path, const Processes& processes) {
  std::optional<Model> model;
  if (processes.rank() == 0 && std::filesystem::exists(path)) model = Model::load(path);
  if (!processes.are_several()) return model;
  const std::vector<char> bytes = processes.gather(model ? model->serialize(ModelFormat::binary) : "");
  if (bytes.empty()) return std::nullopt;
  return Model::deserialize({bytes.data(), bytes.size()});
}

}  // namespace

Checkpoints::Checkpoints(const Problem& problem, const Params& params, const TrainOptions& options)
    : problem_(problem), params_(params), options_(options) {
  if (!are_kept()) return;
  Fingerprint fingerprint;
  fingerprint.add<char>(
      fmt::format("{} {} {}", list_parameters(params), bool{options.objective}, options.metric.name));
  fingerprint.add(problem.training(), problem.on_host(problem.training().features), problem.holders());
  for (const Dataset& set : problem.validation())
    fingerprint.add(set, problem.on_host(set.features), problem.holders());
  if (options.start_from != nullptr)
    fingerprint.add<char>(options.start_from->serialize(ModelFormat::binary));
  fingerprint_ = fingerprint.text();
}

Unfinished Checkpoints::resume(Ensemble fresh) const {
  Unfinished state{std::move(fresh)};
  if (options_.start_from != nullptr) {
    check_continues(*options_.start_from, state.ensemble, problem_.schema());
    state.ensemble = options_.start_from->ensembles().front();
    if (state.ensemble.trees_per_round() !=
        (state.ensemble.link == Link::average ? 1 : state.ensemble.outputs())) {
      fail_usage("a model with parallel trees or vector leaves in its rounds cannot be trained further");
    }
    state.earlier = static_cast<int>(state.ensemble.rounds());
  }
  if (!are_kept()) return state;
  const std::optional<Model> found = load_in_first_process(options_.checkpoint, options_.collective);
  if (!found) return state;

  const Model& saved = *found;
  const Ensemble& ensemble = saved.ensembles().front();
  if (ensemble.parameter(kFingerprint) != fingerprint_ ||
      !parse_number(ensemble.parameter(kBestRound), state.best.round, -1, 1e9) ||
      !parse_number(ensemble.parameter(kBestValue), state.best.value, -INFINITY, INFINITY)) {
    fail_data("{} is not a checkpoint of this data and these parameters; delete it, or name another file",
              options_.checkpoint.string());
  }
  check_continues(saved, state.ensemble, problem_.schema());
  state.ensemble = ensemble;
  return state;
}

void Checkpoints::save(const Unfinished& state, bool is_last) {
  if (!are_kept() || Processes(options_.collective).rank() > 0) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - last_saved_;
  if (!is_last && elapsed.count() < options_.checkpoint_seconds) return;
  std::vector<Ensemble> ensembles = {state.ensemble};
  ParameterList& parameters = ensembles.front().parameters = list_parameters(params_);
  parameters.insert(parameters.end(), {{kFingerprint, fingerprint_},
                                       {kBestRound, fmt::format("{}", state.best.round)},
                                       {kBestValue, fmt::format("{}", state.best.value)}});
  Model(problem_.schema(), std::move(ensembles)).save(options_.checkpoint);
  last_saved_ = std::chrono::steady_clock::now();
}

}  // namespace tussock
