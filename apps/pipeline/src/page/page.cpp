// The order of the page's sections.
#include "tussock/page.h"

#include <fmt/format.h>

#include "sections.h"
#include "style.h"

namespace tussock {
namespace page {
namespace {

constexpr std::size_t kLongestTitle = 90;

/// Side by side on a wide screen.
Html pair(const Html& left, const Html& right) {
  return left.empty() && right.empty() ? "" : "<div class=\"pair\">\n" + left + right + "</div>\n";
}

Html text_section(const TextTable& text, std::size_t position) {
  std::vector<std::vector<Html>> rows = text.rows;
  for (std::vector<Html>& row : rows) std::ranges::transform(row, row.begin(), escape);
  return card({fmt::format("table-{}", position + 1), escape(text.title), escape(text.caption),
               R"(<div class="scroll">)" + table(rows, "text") + "</div>"});
}

Html sections(const PageContent& content) {
  Html html = notes_section(content);
  if (content.evaluation.classes.empty()) {
    html += pair(predictions_section(content) + ranking_section(content), residuals_section(content));
    html += pair(learning_section(content), features_section(content));
  } else {
    // A large matrix needs the page's whole width, and the two long tables then suit each other.
    html +=
        content.evaluation.classes.size() > kFewClasses
            ? confusion_section(content) + pair(class_scores_section(content), class_counts_section(content))
            : pair(confusion_section(content), class_scores_section(content));
    html += pair(learning_section(content), calibration_section(content));
    html += pair(features_section(content),
                 content.evaluation.classes.size() > kFewClasses ? "" : class_counts_section(content));
    html += pair(speed_section(content), recordings_section(content));
    html += timeline_section(content) + spectrum_section(content);
  }
  for (std::size_t at = 0; at < content.tables.size(); ++at) html += text_section(content.tables[at], at);
  return html + command_section(content);
}

}  // namespace
}  // namespace page

std::string html_page(const PageContent& content) {
  const page::Html title = page::escape(page::shorten(content.title, page::kLongestTitle));
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><title>{0} · Tussock</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width,initial-scale=1">
<style>{1}</style></head>
<body><main><header><small>Tussock report</small><h1>{0}</h1></header>
{2}{3}</main></body></html>
)",
                     title, page::kStyle, page::summary(content), page::sections(content));
}

}  // namespace tussock
