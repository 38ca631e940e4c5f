#include "charts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace tussock::page {
namespace {

/// Paths are in whole units of a square this wide, which is stretched over the plot.
constexpr double kCanvas = 1000;
constexpr double kMostSteps = 5;
/// Six labels of up to this many characters fit side by side on a phone.
constexpr std::size_t kShortLabel = 5;

/// Runs from one round number to another.
class Scale {
 public:
  Scale(const Axis& axis, std::span<const Series> series, double Point::* coordinate) {
    std::vector<double> values = axis.includes;
    for (const Series& one : series) {
      for (const Point& point : one.points) values.push_back(point.*coordinate);
    }
    if (values.empty()) values = {0};
    auto [low, high] = std::ranges::minmax(values);
    constexpr double kLeastSpread = 1e-7;
    if (high - low <= kLeastSpread * std::abs(high)) high = low + (low == 0 ? 1 : std::abs(low) / 10);
    const double decade = std::pow(10, std::floor(std::log10((high - low) / kMostSteps)));
    constexpr double kSlack = 1e-9;
    for (const double factor : {1.0, 2.0, 2.5, 5.0, 10.0, 20.0}) {
      step_ = axis.whole ? std::ceil(factor * decade) : factor * decade;
      first_ = std::floor(low / step_ + kSlack);
      steps_ = static_cast<int>(std::ceil(high / step_ - kSlack) - first_);
      if (steps_ <= kMostSteps) break;
    }
    const int digits = 3 + static_cast<int>(std::log10(std::abs(first_) + steps_));
    for (int tick = 0; tick <= steps_; ++tick) {
      const double value = (first_ + tick) * step_;
      labels_.push_back(axis.in_percent ? fmt::format("{:g}%", 100 * value) : compact(value, digits));
    }
  }

  /// From 0 at the first tick to 1 at the last.
  double place(double value) const { return (value / step_ - first_) / steps_; }
  const std::vector<Html>& labels() const { return labels_; }
  double percent_at(std::size_t tick) const { return 100.0 * static_cast<double>(tick) / steps_; }
  std::size_t longest_label() const { return std::ranges::max(labels_, {}, &Html::size).size(); }

 private:
  double step_ = 1;
  double first_ = 0;  ///< In steps.
  int steps_ = 1;
  std::vector<Html> labels_;
};

Html draw_ticks(const Scale& across, const Scale& up) {
  Html svg;
  for (std::size_t tick = 0; tick < up.labels().size(); ++tick) {
    svg += fmt::format(
        R"(<line x2="100%" y1="{0:.4g}%" y2="{0:.4g}%"/><text x="-8" y="{0:.4g}%" dy="4" text-anchor="end">{1}</text>)",
        100 - up.percent_at(tick), up.labels()[tick]);
  }
  const bool ends_only = across.longest_label() > kShortLabel;
  for (std::size_t tick = 0; tick < across.labels().size(); ++tick) {
    const char* at_end = tick == 0 ? "start" : tick + 1 == across.labels().size() ? "end" : nullptr;
    svg += fmt::format(R"(<line y2="100%" x1="{0:.4g}%" x2="{0:.4g}%"/>)", across.percent_at(tick));
    if (ends_only && at_end == nullptr) continue;
    svg += fmt::format(R"(<text x="{:.4g}%" y="100%" dy="21" text-anchor="{}">{}</text>)",
                       across.percent_at(tick), ends_only ? at_end : "middle", across.labels()[tick]);
  }
  return svg;
}

Html draw_series(const Series& series, const Scale& across, const Scale& up) {
  if (series.points.empty()) return "";
  std::vector<std::string> places;
  places.reserve(series.points.size());
  for (const auto& [x, y] : series.points)
    places.push_back(fmt::format("{:.0f} {:.0f}", kCanvas * across.place(x), kCanvas * (1 - up.place(y))));
  const auto path = [&](const char* style, const std::string& steps) {
    return fmt::format(R"(<path class="{} c{}" d="{}"/>)", style, series.colour, steps);
  };
  const std::string joined = fmt::format("M{}", fmt::join(places, "L"));
  // A stroke of no length with round ends stays a circle, however the canvas is stretched.
  const std::string dots = fmt::format("M{}h0", fmt::join(places, "h0M"));
  if (series.mark == Mark::cloud) return path("cloud", dots);
  if (series.mark == Mark::area) return path("area", joined);
  const Html line = path(series.mark == Mark::dashes ? "dashes" : "line", joined);
  return series.mark == Mark::joined_dots || places.size() == 1 ? line + path("dots", dots) : line;
}

}  // namespace

Html plot(Plot chart) {
  for (Series& series : chart.series)
    std::erase_if(series.points, [](const Point& point) { return !std::isfinite(point.x + point.y); });
  const Scale across(chart.x, chart.series, &Point::x);
  const Scale up(chart.y, chart.series, &Point::y);
  Html shapes;
  for (const Series& series : chart.series) shapes += draw_series(series, across, up);
  return fmt::format(
      R"(<figure>{0}<div class="y-title">{1}</div><div class="plot" style="padding-left:{3}ch">)"
      R"(<svg>{4}<svg viewBox="0 0 {5} {5}" preserveAspectRatio="none">{6}</svg></svg>)"
      R"(<div class="x-title">{2}</div></div></figure>)",
      legend(chart.series), chart.y.title, chart.x.title, up.longest_label() + 2, draw_ticks(across, up),
      kCanvas, shapes);
}

Html legend(std::span<const Series> series) {
  std::set<std::pair<Html, Colour>> listed;
  Html items;
  for (const Series& one : series) {
    if (one.name.empty() || !listed.emplace(one.name, one.colour).second) continue;
    items += fmt::format(R"(<li><i class="c{}{}"></i>{}</li>)", one.colour,
                         one.mark == Mark::dashes ? " dashes" : "", one.name);
  }
  return items.empty() ? "" : R"(<ul class="legend">)" + items + "</ul>";
}

Html bar(const Html& figure, double share, Colour colour) {
  return fmt::format(R"({}<svg class="bar c{}"><rect width="{:.1f}%" height="100%"/></svg>)", figure, colour,
                     share > 0 ? 100 * std::min(share, 1.0) : 0);
}

Html strip(std::span<const std::optional<Colour>> cells) {
  std::map<Colour, std::string> runs;
  for (std::size_t begin = 0, end = 0; begin < cells.size(); begin = end) {
    const std::optional<Colour> colour = cells[begin];
    while (end < cells.size() && cells[end] == colour) ++end;
    if (colour) runs[*colour] += fmt::format("M{0} 0H{1}V1H{0}", begin, end);
  }
  Html svg =
      fmt::format(R"(<svg class="strip" viewBox="0 0 {} 1" preserveAspectRatio="none">)", cells.size());
  for (const auto& [colour, steps] : runs) svg += fmt::format(R"(<path class="c{}" d="{}"/>)", colour, steps);
  return svg + "</svg>";
}

}  // namespace tussock::page
