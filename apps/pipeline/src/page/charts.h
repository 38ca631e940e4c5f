// Charts in inline SVG. Shapes stretch with the page and text does not, so they read as well on a phone.
#pragma once

#include <optional>

#include "markup.h"

namespace tussock::page {

/// A position in the style sheet's palette, which stays distinct under the common kinds of colour blindness.
using Colour = std::size_t;
constexpr Colour kBlue = 0;
constexpr Colour kOrange = 1;
constexpr Colour kGreen = 2;
constexpr Colour kGrey = 7;  ///< The last, for whatever has no colour of its own.
constexpr Colour kInk = 8;

struct Point {
  double x = 0;
  double y = 0;
};

enum class Mark { line, dashes, joined_dots, cloud, area };

struct Series {
  Html name;  ///< Listed in the legend, unless it is empty or repeats an earlier one.
  Colour colour = kBlue;
  Mark mark = Mark::line;
  std::vector<Point> points = {};
};

struct Axis {
  Html title;
  std::vector<double> includes = {};  ///< Values that it must reach, beside those of the points.
  bool in_percent = false;
  bool whole = false;  ///< It counts things, so no tick is a fraction.
};

struct Plot {
  Axis x;
  Axis y;
  std::vector<Series> series = {};
};

/// Leaves out points that are not finite.
Html plot(Plot chart);

/// Each name beside its colour.
Html legend(std::span<const Series> series);

/// A figure over a bar that fills `share` of a table's cell.
Html bar(const Html& figure, double share, Colour colour = kBlue);

/// Cells of equal width, side by side. A cell without a colour is left empty.
Html strip(std::span<const std::optional<Colour>> cells);

}  // namespace tussock::page
