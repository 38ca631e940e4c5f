// At which speeds, recordings and moments a terrain model fails, and how each ground shakes the robot.
#include <fmt/format.h>

#include <cmath>

#include "../slices.h"
#include "sections.h"

namespace tussock::page {
namespace {

constexpr std::size_t kMostRecordings = 10;
constexpr std::size_t kMostTimelines = 4;
constexpr std::size_t kMostCells = 500;
constexpr std::size_t kMostSpectra = 6;

/// The commonest classes have a colour each, and the others share grey.
struct Palette {
  std::vector<Colour> by_class;
  std::vector<Series> entries = {};

  explicit Palette(const Evaluation& evaluation) : by_class(evaluation.classes.size(), kGrey) {
    std::vector<double> supports(by_class.size());
    std::ranges::transform(evaluation.scores.per_class, supports.begin(), &ClassScores::support);
    std::vector<std::size_t> coloured = greatest(supports, kGrey);
    std::ranges::sort(coloured);
    for (const std::size_t index : coloured) {
      by_class[index] = entries.size();
      entries.push_back({name(evaluation.classes[index]), by_class[index]});
    }
    if (coloured.size() < by_class.size())
      entries.push_back({fmt::format("{} more", by_class.size() - coloured.size()), kGrey});
  }
};

Series accuracy_by_speed(const char* title, Colour colour, std::span<const Slice> bands) {
  Series series{title, colour, Mark::joined_dots};
  for (const Slice& band : bands) series.points.push_back({band.speed, band.accuracy});
  return series;
}

/// Adds the adaptive recipe's two models and its critical speeds, and returns a sentence on those.
Html compare_ensembles(const PageContent& content, Plot& chart) {
  const std::vector<Diagnosis>& diagnoses = content.evaluation.diagnoses;
  const auto series_of = [&](const char* title, Colour colour, HeldOut Diagnosis::* ensemble) {
    HeldOut all;
    for (const Diagnosis& diagnosis : diagnoses) all.append(diagnosis.*ensemble);
    return accuracy_by_speed(title, colour, slice_by_speed(content.examples, {&all, 1}));
  };
  // Dashes on top, since they mostly lie on one of the other two.
  Series switched = accuracy_by_speed("As switched", kInk,
                                      slice_by_speed(content.examples, {&content.evaluation.held_out, 1}));
  switched.mark = Mark::dashes;
  chart.series = {series_of("Full model", kBlue, &Diagnosis::full),
                  series_of("Partial model", kOrange, &Diagnosis::partial), switched};
  std::vector<double> speeds;
  for (const Diagnosis& diagnosis : diagnoses) {
    if (diagnosis.critical_speed) speeds.push_back(*diagnosis.critical_speed);
  }
  if (speeds.empty()) return " There is no critical speed, so the full model always answers.";
  const auto [low, high] = std::ranges::minmax(speeds);
  for (const double speed : {low, high})
    chart.series.push_back({"Critical speed", kGreen, Mark::line, {{speed, 0}, {speed, 1}}});
  return fmt::format(" The partial model answers up to the critical speed, which is <b>{:.3g}</b>{}{}.", low,
                     high > low ? fmt::format(" to <b>{:.3g}</b>", high) : "",
                     speeds.size() < diagnoses.size() ? fmt::format(" in the {} of {} folds that found one",
                                                                    speeds.size(), diagnoses.size())
                                                      : "");
}

struct Verdict {
  std::size_t row = 0;
  std::size_t truth = 0;
  std::size_t guess = 0;
};

/// The held-out windows in order of recording and time; only those of `recording`, if that is given.
std::vector<Verdict> verdicts_of(const PageContent& content, const std::string* recording = nullptr) {
  const Examples& examples = content.examples;
  const auto& [rows, predictions] = content.evaluation.held_out;
  std::vector<Verdict> verdicts;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (recording == nullptr || examples.recordings[examples.windows[rows[at]].recording] == *recording)
      verdicts.push_back({rows[at], class_of(examples, rows[at]), likeliest_class(predictions.row(at))});
  }
  std::ranges::sort(verdicts, {}, &Verdict::row);
  return verdicts;
}

/// Each cell shows one window. A majority of the windows under it would hide scattered mistakes.
Html timeline(const Html& title, std::span<const Verdict> verdicts, const Palette& palette, double hop) {
  if (verdicts.empty()) return "";
  const std::size_t cells = std::min(verdicts.size(), kMostCells);
  std::vector<std::optional<Colour>> truths(cells);
  std::vector<std::optional<Colour>> guesses(cells);
  std::vector<std::optional<Colour>> mistakes(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const Verdict& verdict = verdicts[(2 * cell + 1) * verdicts.size() / (2 * cells)];
    truths[cell] = palette.by_class[verdict.truth];
    guesses[cell] = palette.by_class[verdict.guess];
    if (verdict.truth != verdict.guess) mistakes[cell] = kInk;
  }
  const double seconds = hop * static_cast<double>(verdicts.size());
  return fmt::format(
      R"(<h3>{} <small>{}</small></h3><div class="timeline"><span>True</span>{}<span>Predicted</span>{}<span>Wrong</span>{}</div>)",
      title, seconds < 120 ? fmt::format("{:.0f} s", seconds) : fmt::format("{:.0f} min", seconds / 60),
      strip(truths), strip(guesses), strip(mistakes));
}

/// The features that hold one channel's spectrum, from 0 Hz up; docs/terrain.md defines them.
struct SpectrumColumns {
  std::string_view infix;
  std::size_t bins;
  double points;  ///< Of the Fourier transform.
  bool logarithmic;
};

constexpr SpectrumColumns kSpectra[] = {{"_power_", 17, 32, true}, {"_psd_", 256, 1024, false}};

Html plot_spectrum(const Examples& examples, const ChannelLayout& channel, const SpectrumColumns& layout,
                   const Palette& palette) {
  const std::vector<Feature>& features = examples.rows.schema.features;
  const std::size_t first =
      std::ranges::find(features, fmt::format("{}{}0", channel.name, layout.infix), &Feature::name) -
      features.begin();
  if (first + layout.bins > features.size()) return "";
  std::vector<double> powers((kGrey + 1) * layout.bins);
  std::vector<double> windows(kGrey + 1);
  for (std::size_t row = 0; row < examples.rows.labels.size(); ++row) {
    const Colour colour = palette.by_class[class_of(examples, row)];
    ++windows[colour];
    for (std::size_t bin = 0; bin < layout.bins; ++bin) {
      const double value = examples.rows.features(row, first + bin);
      powers[colour * layout.bins + bin] += layout.logarithmic ? std::exp(value) : value;
    }
  }
  Plot chart{{"Frequency, Hz", {0}}, {"<b>" + name(channel.name) + "</b>, dB"}};
  for (const Series& entry : palette.entries) {
    Series& series = chart.series.emplace_back(Series{"", entry.colour});
    // Windows have their mean removed, so the first bin says nothing.
    for (std::size_t bin = 1; bin < layout.bins; ++bin) {
      series.points.push_back(
          {channel.rate * static_cast<double>(bin) / layout.points,
           10 * std::log10(powers[entry.colour * layout.bins + bin] / windows[entry.colour])});
    }
  }
  return plot(chart);
}

}  // namespace

Html speed_section(const PageContent& content) {
  const Evaluation& evaluation = content.evaluation;
  if (evaluation.speed_bands.empty()) return "";
  Plot chart{
      {"Speed", {0}}, {"Accuracy", {0, 1}, true}, {accuracy_by_speed("", kBlue, evaluation.speed_bands)}};
  Html caption = "Speed is in the unit of its channel.";
  if (!evaluation.diagnoses.empty() && !evaluation.diagnoses.front().partial.rows.empty())
    caption += compare_ensembles(content, chart) + first_repeat_only(content);
  std::vector<std::vector<Html>> rows = {{"Speed", "Accuracy", "Windows"}};
  for (const Slice& band : evaluation.speed_bands)
    rows.push_back({escape(band.name), percent(band.accuracy), number(band.support)});
  return card({"speed", "Accuracy by speed", caption, plot(chart) + table(rows)});
}

Html recordings_section(const PageContent& content) {
  const std::size_t count = content.evaluation.recordings.size();
  if (count < 2) return "";
  std::vector<std::vector<Html>> rows = {{"Recording", "Accuracy", "Windows"}};
  for (const Slice& slice : worst_recordings(content.evaluation, kMostRecordings))
    rows.push_back({name(slice.name), bar(percent(slice.accuracy), slice.accuracy), number(slice.support)});
  return card(
      {"recordings", "The worst recordings",
       fmt::format("{} of {}. One far below the rest may be mislabelled, or unlike any other of its class.",
                   rows.size() - 1, number(static_cast<double>(count))),
       table(rows)});
}

Html timeline_section(const PageContent& content) {
  if (!content.examples.recipe) return "";
  const double hop = content.examples.recipe->layout.hop;
  const Palette palette(content.evaluation);
  Html body =
      legend(palette.entries) + timeline("All recordings, end to end", verdicts_of(content), palette, hop);
  for (const Slice& slice : worst_recordings(content.evaluation, kMostTimelines)) {
    if (content.evaluation.recordings.size() > 1 && slice.accuracy < 1)
      body += timeline(name(slice.name), verdicts_of(content, &slice.name), palette, hop);
  }
  return card({"timeline", "True and predicted along time",
               fmt::format("The scored windows from left to right, and then those of the worst recordings.{}",
                           first_repeat_only(content)),
               body});
}

Html spectrum_section(const PageContent& content) {
  if (!content.examples.recipe) return "";
  const Palette palette(content.evaluation);
  std::vector<Html> plots;
  for (const ChannelLayout& channel : content.examples.recipe->layout.channels) {
    for (const SpectrumColumns& layout : kSpectra) {
      if (plots.size() < kMostSpectra)
        plots.push_back(plot_spectrum(content.examples, channel, layout, palette));
      std::erase(plots, "");
    }
  }
  if (plots.empty()) return "";
  return card(
      {"spectrum", "Mean spectrum", "The power of the vibration, averaged over each class's windows.",
       fmt::format(R"({}<div class="multiples">{}</div>)", legend(palette.entries), fmt::join(plots, ""))});
}

}  // namespace tussock::page
