#include "io/table/dates.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "tussock/table.h"

namespace tussock::table {
namespace {

namespace chrono = std::chrono;

/// Takes the fields of a date from the left, and remembers whether all were well formed.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  bool all_taken() const { return valid_ && rest_.empty(); }
  void require(bool holds) { valid_ = valid_ && holds; }
  bool at_digit() const { return !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; }

  bool skip(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int number(int most_digits, int highest) {
    require(at_digit());
    int value = 0;
    for (; most_digits > 0 && at_digit(); --most_digits) value = 10 * value + take_digit();
    require(value <= highest);
    return value;
  }

  /// The digits after the decimal mark of the seconds.
  chrono::nanoseconds fraction() {
    require(at_digit());
    chrono::nanoseconds sum{0};
    for (chrono::nanoseconds place = chrono::seconds(1); at_digit();) sum += take_digit() * (place /= 10);
    return sum;
  }

 private:
  int take_digit() {
    const int digit = rest_.front() - '0';
    rest_.remove_prefix(1);
    return digit;
  }

  std::string_view rest_;
  bool valid_ = true;
};

chrono::days take_day(Fields& fields) {
  constexpr int kFirstYear = 1900;
  constexpr int kLastYear = 2114;
  const int year = fields.number(4, kLastYear);
  fields.require(fields.skip("-/"));
  const int month = fields.number(2, 12);
  fields.require(fields.skip("-/"));
  const chrono::year_month_day day = chrono::year(year) / month / fields.number(2, 31);
  fields.require(day.ok() && year >= kFirstYear);
  return day.ok() ? chrono::sys_days(day).time_since_epoch() : chrono::days(0);
}

chrono::nanoseconds take_time(Fields& fields) {
  constexpr int kLeapSecond = 60;
  chrono::nanoseconds time = chrono::hours(fields.number(2, 23));
  fields.require(fields.skip(":"));
  time += chrono::minutes(fields.number(2, 59));
  fields.require(fields.skip(":"));
  time += chrono::seconds(fields.number(2, kLeapSecond));
  if (fields.skip(".,")) return time + fields.fraction();
  // Some phone and sensor apps count milliseconds after a third colon, with any padding or none.
  return fields.skip(":") ? time + chrono::milliseconds(fields.number(4, 999)) : time;
}

chrono::minutes take_offset_from_utc(Fields& fields) {
  fields.skip(" ");
  const bool west = fields.skip("-");
  if (!west && !fields.skip("+")) {
    fields.skip("Zz");
    return {};
  }
  chrono::minutes offset = chrono::hours(fields.number(2, 23));
  if (fields.skip(":") || fields.at_digit()) offset += chrono::minutes(fields.number(2, 59));
  return west ? -offset : offset;
}

}  // namespace

std::optional<std::int64_t> parse_date(std::string_view cell) {
  constexpr std::size_t kYearDigits = 4;
  Fields fields(cell);
  chrono::days day{0};
  if (cell.find_first_of(":-/") == kYearDigits) {
    day = take_day(fields);
    fields.require(fields.skip("Tt "));
  }
  const chrono::nanoseconds time = take_time(fields);
  const chrono::minutes offset = take_offset_from_utc(fields);
  if (!fields.all_taken()) return {};
  return (day + time - offset).count();
}

std::vector<double> times_in(std::span<const std::string> cells) {
  const auto needs_comma = [](const std::string& cell) {
    return !parse_number(cell, '.') && parse_number(cell, ',');
  };
  const char decimal = std::ranges::any_of(cells, needs_comma) ? ',' : '.';
  std::vector<double> times;
  for (const std::string& cell : cells) {
    const std::optional<std::int64_t> date = parse_date(cell);
    times.push_back(date ? static_cast<double>(*date) : parse_number(cell, decimal).value_or(NAN));
  }
  return times;
}

}  // namespace tussock::table
