// Where a regression errs, and how deep a ranking holds.
#include <fmt/format.h>

#include <cmath>

#include "sections.h"
#include "tussock/metrics.h"

namespace tussock::page {
namespace {

constexpr std::size_t kMostDots = 2000;
constexpr std::size_t kResidualBins = 41;
/// The histogram leaves out this share at each end, so that an outlier cannot squeeze the rest into one bar.
constexpr double kTailShare = 0.005;

/// The predicted and the true value of the first target, for each held-out row that counts.
std::vector<Point> predicted_and_true(const PageContent& content) {
  const auto& [rows, predictions] = content.evaluation.held_out;
  std::vector<Point> points;
  if (!content.evaluation.classes.empty() || content.evaluation.scores.ranked) return points;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (weight_of(content.examples, rows[at]) > 0 && std::isfinite(predictions(at, 0)))
      points.push_back({predictions(at, 0), content.examples.rows.labels[rows[at] * predictions.columns]});
  }
  return points;
}

Html scope(const PageContent& content) {
  return Html(content.evaluation.held_out.predictions.columns > 1 ? " Of the first target." : "") +
         first_repeat_only(content);
}

}  // namespace

Html predictions_section(const PageContent& content) {
  const std::vector<Point> all = predicted_and_true(content);
  if (all.empty()) return "";
  Series dots{"", kBlue, Mark::cloud};
  const std::size_t shown = std::min(all.size(), kMostDots);
  for (std::size_t dot = 0; dot < shown; ++dot) dots.points.push_back(all[dot * all.size() / shown]);
  const auto [least, most] = std::ranges::minmax(dots.points, {}, &Point::y);
  const Series perfect{"Perfect", kInk, Mark::dashes, {{least.y, least.y}, {most.y, most.y}}};
  return card({"predictions", "Predicted and true",
               fmt::format("A dot for each of {} scored rows{}.{}", number(static_cast<double>(shown)),
                           shown < all.size() ? ", taken evenly from all" : "", scope(content)),
               plot({{"Predicted"}, {"True " + name(content.examples.rows.schema.label)}, {dots, perfect}})});
}

Html residuals_section(const PageContent& content) {
  std::vector<double> residuals;
  for (const auto& [predicted, truth] : predicted_and_true(content)) residuals.push_back(truth - predicted);
  if (residuals.empty()) return "";
  std::ranges::sort(residuals);
  const auto quantile = [&](double share) {
    return residuals[static_cast<std::size_t>(std::round(share * static_cast<double>(residuals.size() - 1)))];
  };
  const double low = quantile(kTailShare);
  const double high = quantile(1 - kTailShare);
  const double width = (high > low ? high - low : 1) / kResidualBins;
  std::vector<double> counts(kResidualBins);
  for (const double residual : residuals) {
    if (residual >= low && residual <= high)
      ++counts[std::min(static_cast<std::size_t>((residual - low) / width), kResidualBins - 1)];
  }
  Series bars{"", kBlue, Mark::area};
  for (std::size_t bin = 0; bin < kResidualBins; ++bin) {
    const double left = low + width * static_cast<double>(bin);
    bars.points.insert(bars.points.end(),
                       {{left, 0}, {left, counts[bin]}, {left + width, counts[bin]}, {left + width, 0}});
  }
  return card(
      {"residuals", "Residuals",
       fmt::format("The median is <b>{}</b>, and nine in ten lie from <b>{}</b> to <b>{}</b>. The outermost "
                   "{:g}% are not drawn.{}",
                   number(quantile(0.5)), number(quantile(0.05)), number(quantile(0.95)), 200 * kTailShare,
                   scope(content)),
       plot({{"True less predicted"}, {.title = "Rows", .whole = true}, {bars}})});
}

Html ranking_section(const PageContent& content) {
  if (!content.evaluation.scores.ranked) return "";
  const TableData& data = content.examples.rows;
  const auto& [rows, predictions] = content.evaluation.held_out;
  const std::vector<float> labels = take_values(data.labels, rows);
  const std::vector<float> weights = take_values(data.weights, rows);
  const std::vector<std::uint32_t> queries = take_codes(data.groups.codes, rows);
  Series curve{"", kBlue, Mark::joined_dots};
  for (std::size_t depth = 1; depth <= kRankedRows; ++depth)
    curve.points.push_back(
        {static_cast<double>(depth), ndcg({predictions.values, labels, queries, weights}, depth)});
  return card(
      {"ranking", "Ranking by depth",
       fmt::format("1 is the best possible order of a query's top rows.{}", first_repeat_only(content)),
       plot({{.title = "Top rows of each query", .whole = true}, {"NDCG", {1}}, {curve}})});
}

}  // namespace tussock::page
