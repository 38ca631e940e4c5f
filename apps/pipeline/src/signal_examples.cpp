// Turns recordings into labelled rows, and works out which of those rows must be held out together.
#include "signal_examples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "fail.h"
#include "tussock/disjoint_sets.h"

namespace tussock {
namespace {

/// Series that have neither a clock nor a given rate are timed in samples.
constexpr double kRateInSamples = 1;

std::vector<std::pair<std::string, Role>> named_roles(const DataOptions& options) {
  std::vector<std::pair<std::string, Role>> roles;
  if (!options.vertical.empty()) roles.emplace_back(options.vertical, Role::vertical);
  for (const std::string& name : options.speed) roles.emplace_back(name, Role::speed);
  for (const std::string& name : options.current) roles.emplace_back(name, Role::current);
  return roles;
}

void assign_roles(std::vector<ChannelLayout>& channels, const DataOptions& options) {
  std::vector<std::string> names(channels.size());
  std::ranges::transform(channels, names.begin(), &ChannelLayout::name);
  for (const auto& [name, role] : named_roles(options)) {
    const std::size_t at = std::ranges::find(names, folded_name(name), folded_name) - names.begin();
    if (at == names.size()) {
      fail_usage("--vertical, --speed or --current names \"{}\", but the channels are {}", name,
                 fmt::join(names, ", "));
    }
    if (std::exchange(channels[at].role, role) != Role::none) {
      fail_usage("channel \"{}\" is named twice by --vertical, --speed and --current", name);
    }
  }
}

void keep_vertical_and_speed(WindowLayout& layout) {
  layout.channels[vertical_channel(layout)].role = Role::vertical;
  std::erase_if(layout.channels, [](const ChannelLayout& channel) {
    return channel.role != Role::vertical && channel.role != Role::speed;
  });
}

RecordingOptions reading_options(const DataOptions& options) {
  if (!options.roles.weight.empty()) fail_usage("--weight is for tables; for signals see --class-weight");
  if (!options.roles.categorical.empty()) fail_usage("--categorical is for tables, not for signals");
  std::vector<std::string> channels = options.channels;
  for (const auto& [name, role] : named_roles(options)) {
    if (!channels.empty()) channels.push_back(name);
  }
  return {.channels = channels,
          .drop = options.roles.drop,
          .time = options.time,
          .time_unit = options.time_unit,
          .rate = options.rate,
          .label = options.roles.label,
          .series = !options.labels.empty(),
          .labels = options.labels,
          .table = options.table};
}

bool all_have_clocks(std::span<const Recording> recordings) {
  return std::ranges::all_of(recordings, [](const Recording& recording) {
    return std::ranges::all_of(recording.streams, &Stream::has_clock);
  });
}

double median_length(std::span<const Recording> series) {
  std::vector<std::size_t> lengths;
  for (const Recording& one : series) lengths.push_back(one.streams.front().stamps.size());
  std::ranges::sort(lengths);
  return static_cast<double>(lengths[(lengths.size() - 1) / 2]);
}

FittedRecipe fit_recipe(std::span<const Recording> recordings, const DataOptions& options) {
  const Recipe& recipe = find_recipe(options.recipe);
  FittedRecipe fitted{.name = recipe.name,
                      .layout = {survey_channels(recordings, options.rate), options.window, options.hop},
                      .series = !options.labels.empty()};
  WindowLayout& layout = fitted.layout;
  if (layout.channels.empty()) fail_data("there are no channels to compute features of");
  assign_roles(layout.channels, options);
  if (recipe.partial_features > 0) keep_vertical_and_speed(layout);
  const double rate = layout.channels[layout.lead()].rate;
  if (!all_have_clocks(recordings)) fitted.assumed_rate = options.rate > 0 ? options.rate : rate;
  if (fitted.series && fitted.assumed_rate > 0 && options.rate == 0 && options.window + options.hop > 0) {
    fail_usage("--window and --hop are in seconds, so series without a clock need --rate as well");
  }
  const bool whole_series = fitted.series && options.window == 0;
  if (options.window == 0) layout.window = whole_series ? median_length(recordings) / rate : recipe.window;
  if (options.hop == 0)
    layout.hop =
        whole_series ? layout.window : std::clamp(recipe.hop, 1 / rate, std::max(layout.window, 1 / rate));
  return fitted;
}

Examples cut_windows(std::span<const Recording> recordings, const FittedRecipe& recipe,
                     const WindowOptions& options, const NoteSink& notes) {
  WindowTable table =
      extract_features(recordings, recipe.layout, find_recipe(recipe.name).make_extractor, options, notes);
  Examples examples{
      .rows = {std::move(table.features)}, .recipe = recipe, .windows = std::move(table.places)};
  for (const std::string& name : table.names) examples.rows.schema.features.push_back({name});
  for (const Recording& recording : recordings) examples.recordings.push_back(recording.name);
  return examples;
}

/// The labels that have windows, in the order of a table's classes: numbers by value, and then text.
std::vector<std::string> list_classes(std::span<const Recording> recordings, const Examples& examples) {
  std::set<std::size_t> used;
  for (const WindowPlace& window : examples.windows) used.insert(window.recording);
  std::set<std::string> seen = {""};
  std::vector<std::string> classes;
  for (const std::size_t index : used) {
    if (seen.insert(folded_name(recordings[index].label)).second) classes.push_back(recordings[index].label);
  }
  std::ranges::sort(classes, {}, [](const std::string& name) {
    const double number = parse_number(name).value_or(NAN);
    return std::pair(std::isnan(number) ? INFINITY : number, name);
  });
  return classes;
}

void label_windows(std::span<const Recording> recordings, Examples& examples) {
  const std::vector<std::string>& classes = examples.rows.schema.classes;
  std::map<std::string, float> positions;
  for (std::size_t index = 0; index < classes.size(); ++index)
    positions.emplace(folded_name(classes[index]), index);
  for (const WindowPlace& window : examples.windows) {
    const Recording& recording = recordings[window.recording];
    if (recording.label.empty()) {
      fail_usage(
          "recording {} has no label to score against; pass a folder that holds <class>/*.csv, "
          "--label COLUMN or --labels FILE",
          recording.name);
    }
    const auto found = positions.find(folded_name(recording.label));
    if (found == positions.end()) {
      fail_data("recording {} is of class \"{}\", but the model knows only {}", recording.name,
                recording.label, fmt::join(classes, ", "));
    }
    examples.rows.labels.push_back(found->second);
  }
}

void note_shared_samples(std::span<const Recording> recordings, std::span<const std::size_t> firsts,
                         const NoteSink& notes) {
  std::map<std::size_t, std::set<std::string>> sharing;
  for (std::size_t index = 0; index < firsts.size(); ++index)
    sharing[firsts[index]].insert(recordings[index].name);
  for (const auto& [first, names] : sharing) {
    if (names.size() < 2) continue;
    notes(fmt::format("recordings {} share samples, and count as one in a split", fmt::join(names, ", ")));
  }
}

/// Recordings that share samples are never parted, not even into blocks, since the copies' blocks need not
/// start at the same sample.
std::vector<std::uint32_t> find_units(std::span<const Recording> recordings, const Examples& examples,
                                      int threads, const NoteSink& notes) {
  const Split::Kind kind = examples.split.kind;
  std::vector<std::uint32_t> units(examples.windows.size());
  std::iota(units.begin(), units.end(), 0);
  if (kind == Split::Kind::random) return units;

  const std::vector<std::size_t> firsts = find_shared_samples(recordings, threads);
  if (notes) note_shared_samples(recordings, firsts, notes);
  DisjointSets tied(recordings.size());
  std::vector<bool> is_shared(recordings.size());
  std::map<std::string, std::size_t> first_named;
  for (std::size_t index = 0; index < recordings.size(); ++index) {
    tied.join(index, firsts[index]);
    if (firsts[index] != index) is_shared[index] = is_shared[firsts[index]] = true;
    const std::string& name = kind == Split::Kind::group ? recordings[index].group : recordings[index].name;
    if (kind != Split::Kind::block) tied.join(index, first_named.emplace(name, index).first->second);
  }
  std::map<std::pair<std::size_t, std::size_t>, std::uint32_t> numbers;
  for (std::size_t row = 0; row < units.size(); ++row) {
    const WindowPlace& window = examples.windows[row];
    const std::pair unit(tied.first(window.recording), is_shared[window.recording] ? 0 : window.block);
    units[row] = numbers.try_emplace(unit, numbers.size()).first->second;
  }
  return units;
}

}  // namespace

Examples make_signal_examples(std::span<const Recording> recordings, const DataOptions& options,
                              const Split& split, const NoteSink& notes) {
  const int threads = options.table.threads;
  Examples examples = cut_windows(recordings, fit_recipe(recordings, options), {split.block, threads}, notes);
  examples.rows.schema.label = options.roles.label;
  examples.rows.schema.classes = list_classes(recordings, examples);
  if (!examples.rows.schema.classes.empty()) label_windows(recordings, examples);
  examples.split = split.kind == Split::Kind::automatic ? Split{Split::Kind::recording} : split;
  examples.units = find_units(recordings, examples, threads, notes);
  return examples;
}

std::vector<Recording> read_training_recordings(const std::filesystem::path& path, const DataOptions& options,
                                                const Split& split, const NoteSink& notes) {
  RecordingOptions reading = reading_options(options);
  reading.group = split.column;
  reading.rate_is_assumed = reading.rate == 0;
  if (reading.series && reading.rate == 0) reading.rate = kRateInSamples;
  return read_recordings(path, reading, notes);
}

Examples load_signal_examples(const std::filesystem::path& path, const DataOptions& options,
                              const Split& split, const NoteSink& notes) {
  return make_signal_examples(read_training_recordings(path, options, split, notes), options, split, notes);
}

void require_classes(const Examples& examples, const std::filesystem::path& path) {
  const std::vector<std::string>& classes = examples.rows.schema.classes;
  if (classes.empty()) {
    fail_usage("{} has no labels; pass --label COLUMN for a log, or a folder that holds <class>/*.csv",
               path.string());
  }
  if (classes.size() == 1)
    fail_data("{}: every window is of class \"{}\"; training needs two", path.string(), classes[0]);
}

Examples make_examples_for(const ModelInputs& inputs, std::span<const Recording> recordings, Labels labels,
                           int threads, const NoteSink& notes) {
  if (!inputs.recipe) fail_usage("the model is of a table, and cannot take recordings");
  Examples examples = cut_windows(recordings, *inputs.recipe, {.threads = threads}, notes);
  if (examples.rows.schema.features != inputs.schema.features) {
    fail_data("the model's recipe does not yield the features that its trees use");
  }
  examples.rows.schema = inputs.schema;
  if (labels == Labels::required) label_windows(recordings, examples);
  return examples;
}

void check_rate_option(std::span<const Recording> recordings, const FittedRecipe& recipe, double given,
                       const NoteSink& notes) {
  const double rate = recipe.layout.channels[recipe.layout.lead()].rate;
  if (all_have_clocks(recordings)) {
    constexpr double kSameRate = 0.01;
    if (given > 0 && std::abs(given / rate - 1) > kSameRate) {
      fail_usage("--rate {} does nothing: the data has a clock, and the model takes {} Hz", given, rate);
    }
  } else if (given == 0 && !recipe.series && notes && recipe.assumed_rate > 0) {
    notes(fmt::format(
        "the data has no clock; taking it as {} Hz, as in training, unless it or --rate says otherwise",
        recipe.assumed_rate));
  }
}

RecordingOptions reading_options_for(const FittedRecipe& recipe, const DataOptions& options) {
  RecordingOptions reading = reading_options(options);
  reading.drop.clear();
  reading.channels.clear();
  for (const ChannelLayout& channel : recipe.layout.channels) reading.channels.push_back(channel.name);
  reading.rate_is_assumed = reading.rate == 0;
  if (reading.rate_is_assumed) reading.rate = recipe.assumed_rate;
  reading.series |= recipe.series;
  reading.labelled = !reading.label.empty();
  return reading;
}

Examples load_signals_for(const ModelInputs& inputs, const FittedRecipe& recipe,
                          const std::filesystem::path& path, const DataOptions& options, Labels labels,
                          const NoteSink& notes) {
  RecordingOptions reading = reading_options_for(recipe, options);
  reading.labelled |= labels == Labels::required;
  if (labels == Labels::required && reading.label.empty() &&
      (!std::filesystem::is_directory(path) || holds_shards(path))) {
    reading.label = inputs.schema.label;
  }
  const std::vector<Recording> recordings = read_recordings(path, reading, notes);
  check_rate_option(recordings, recipe, options.rate, notes);
  return make_examples_for(inputs, recordings, labels, options.table.threads, notes);
}

}  // namespace tussock
