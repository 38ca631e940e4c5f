#include <nanobind/stl/pair.h>

#include "arrays.h"
#include "parallel/parallel.h"
#include "tussock/online.h"
#include "tussock/recipe.h"

namespace tussock::python {
namespace {

/// Names and rates, stream by stream.
using Streams = std::vector<std::vector<std::pair<std::string, double>>>;

/// Windows that are already cut, with every channel at one rate.
struct WindowFeatures {
  ExtractorFactory make_extractor;
  WindowLayout layout;

  /// `array` is windows by channels by samples.
  nb::object compute(nb::handle array, int threads) const {
    constexpr std::size_t kBlockWindows = 64;
    const Borrowed input(array);
    const std::span<const double> values = input.values<const double>();
    const std::size_t samples = layout.samples(0);
    const std::size_t channels = layout.channels.size();
    Matrix features{values.size() / (channels * samples), make_extractor(layout)->names().size()};
    run_unlocked([&](const NoteSink&) {
      parallel_blocks(features.rows, kBlockWindows, resolve_threads(threads),
                      [&](std::size_t row, std::size_t end, int) {
                        const auto extractor = make_extractor(layout);
                        std::vector<std::span<const double>> window(channels);
                        for (; row < end; ++row) {
                          for (std::size_t at = 0; at < channels; ++at)
                            window[at] = values.subspan((row * channels + at) * samples, samples);
                          extractor->compute(window, features.row(row));
                        }
                      });
    });
    return to_array(features);
  }
};

void make_window_features(WindowFeatures* place, std::string_view recipe,
                          const std::vector<std::string>& names, const std::vector<Role>& roles, double rate,
                          double samples) {
  WindowLayout layout{.window = samples / rate, .hop = samples / rate};
  for (std::size_t at = 0; at < names.size(); ++at)
    layout.channels.push_back({names[at], rate, roles.at(at)});
  check_layout(layout);
  new (place) WindowFeatures{find_recipe(recipe).make_extractor, layout};
}

void make_online(OnlineClassifier* place, const Model& model, const Streams& streams,
                 const nb::dict& settings) {
  OnlineOptions options;
  for (const auto& channels : streams) {
    StreamLayout& stream = options.streams.emplace_back();
    for (const auto& [name, rate] : channels) stream.channels.push_back({name, rate});
  }
  for (const auto& [name, value] : {std::pair("min_confidence", &options.min_confidence),
                                    std::pair("stopped_speed", &options.stopped_speed),
                                    std::pair("switch_probability", &options.switch_probability),
                                    std::pair("max_lag", &options.max_lag)}) {
    if (settings.contains(name)) *value = nb::cast<double>(settings[name]);
  }
  new (place) OnlineClassifier(model, options);
}

Streams list_streams(const OnlineClassifier& classifier) {
  Streams streams;
  for (const StreamLayout& stream : classifier.streams()) {
    auto& channels = streams.emplace_back();
    for (const ChannelLayout& channel : stream.channels) channels.emplace_back(channel.name, channel.rate);
  }
  return streams;
}

nb::list to_list(std::span<const Decision> decisions) {
  nb::list list;
  for (const auto& [stamp, status, label, probabilities, channel] : decisions) {
    list.append(nb::make_tuple(stamp, label, std::vector(probabilities.begin(), probabilities.end()),
                               status == Decision::Status::classified, channel));
  }
  return list;
}

nb::dict count_repairs(const OnlineClassifier& classifier) {
  nb::dict counts;
  for (const auto& [count, description] : kRepairKinds) counts[description] = classifier.repairs().*count;
  return counts;
}

}  // namespace

void bind_signals(nb::module_& module) {
  module.attr("largest_sample") = kLargestSample;
  nb::enum_<Role>(module, "Role")
      .value("none", Role::none)
      .value("vertical", Role::vertical)
      .value("speed", Role::speed)
      .value("current", Role::current);
  nb::class_<WindowFeatures>(module, "WindowFeatures")
      .def("__init__", make_window_features)
      .def("names", [](const WindowFeatures& self) { return self.make_extractor(self.layout)->names(); })
      .def("compute", &WindowFeatures::compute);
  // These keep the interpreter's lock, which is what lets Python's threads share one classifier.
  nb::class_<OnlineClassifier>(module, "OnlineClassifier")
      .def("__init__", make_online)
      .def("classes", &OnlineClassifier::classes)
      .def("streams", list_streams)
      .def("repairs", count_repairs)
      .def("push",
           [](OnlineClassifier& self, std::size_t stream, std::int64_t stamp,
              const std::vector<double>& values) { return to_list(self.push(stream, stamp, values)); })
      .def("finish", [](OnlineClassifier& self) { return to_list(self.finish()); });
}

}  // namespace tussock::python
