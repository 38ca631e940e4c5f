#include "io/interchange/xgboost_objective.h"

#include <algorithm>
#include <cmath>

#include "fail.h"
#include "parse_text.h"

namespace tussock::xgboost {
namespace {

constexpr float kLeastProbability = 1e-6F;
/// Keeps an exponential among the normal floats.
constexpr float kLargestExponent = 80;

struct KnownObjective {
  std::string_view name;
  Link link;
  bool several_outputs = false;
};

constexpr KnownObjective kObjectives[] = {
    {"binary:logistic", Link::logistic},
    {"binary:logitraw", Link::identity, true},
    {"count:poisson", Link::exponential, true},
    {"multi:softmax", Link::softmax, true},
    {"multi:softprob", Link::softmax, true},
    {"rank:map", Link::identity},
    {"rank:ndcg", Link::identity},
    {"rank:pairwise", Link::identity},
    {"reg:absoluteerror", Link::identity, true},
    {"reg:expectileerror", Link::identity},
    {"reg:gamma", Link::exponential, true},
    {"reg:linear", Link::identity, true},
    {"reg:pseudohubererror", Link::identity, true},
    {"reg:quantileerror", Link::identity},
    {"reg:squarederror", Link::identity, true},
    {"reg:squaredlogerror", Link::identity, true},
    {"reg:tweedie", Link::exponential, true},
};

std::string with_setting(std::string_view name, std::string_view group, std::string_view key, double value) {
  return fmt::format(R"("name":"{}","{}":{{"{}":"{}"}})", name, group, key, value);
}

/// Empty if the objective is the plain one of its link, or if its setting is not known.
std::string write_own_objective(const Ensemble& ensemble) {
  const std::string_view name = ensemble.parameter("objective");
  const auto* known = std::ranges::find(kObjectives, name, &KnownObjective::name);
  if (known == std::end(kObjectives) || known->link != ensemble.link) return "";
  if (ensemble.outputs() > 1 && !known->several_outputs) return "";

  double value = 0;
  const auto read = [&](std::string_view key) { return parse_setting(ensemble.parameter(key), value); };
  for (const auto& [objective, group, key] : kLossSettings) {
    if (name == objective) return read(key) ? with_setting(name, group, key, value) : "";
  }
  if (name == "reg:absoluteerror") return fmt::format(R"("name":"{}")", name);
  if (name == "count:poisson") {
    return with_setting(name, "poisson_regression_param", "max_delta_step",
                        read("max_delta_step") && value > 0 ? value : kPoissonStep);
  }
  if (!name.starts_with("rank:")) return "";
  constexpr std::string_view kPairs = "lambdarank_num_pair_per_sample";
  return with_setting(name, "lambdarank_param", kPairs,
                      read(kPairs) ? value : Params().lambdarank_num_pair_per_sample);
}

}  // namespace

bool parse_setting(std::string_view text, double& value) {
  const std::vector<std::string> entries = split_list(text);
  return entries.size() == 1 && parse_number(entries.front(), value, 0, INT32_MAX);
}

Link link_of(const std::string& objective, std::size_t outputs) {
  const auto* known = std::ranges::find(kObjectives, objective, &KnownObjective::name);
  if (known == std::end(kObjectives)) fail_data("XGBoost's objective {:.40} is not supported", objective);
  if (outputs > 1 && !known->several_outputs) {
    fail_data("XGBoost's objective {} is not supported with {} targets", objective, outputs);
  }
  return known->link;
}

std::string write_objective(const Ensemble& ensemble) {
  if (std::string own = write_own_objective(ensemble); !own.empty()) return own;
  const auto plain = [](std::string_view name) {
    return with_setting(name, "reg_loss_param", "scale_pos_weight", 1);
  };
  switch (ensemble.link) {
    case Link::softmax:
      return with_setting("multi:softprob", "softmax_multiclass_param", "num_class",
                          static_cast<double>(ensemble.outputs()));
    case Link::logistic:
      return plain("binary:logistic");
    case Link::exponential:
      return plain("reg:gamma");
    case Link::identity:
    case Link::average:
      break;
  }
  return plain("reg:squarederror");
}

float margin_of(float base_score, Link link) {
  if (link == Link::exponential) return std::log(base_score);
  if (link != Link::logistic) return base_score;
  return -std::log(1 / std::clamp(base_score, kLeastProbability, 1 - kLeastProbability) - 1);
}

float base_score_of(float margin, Link link) {
  if (link == Link::exponential) return std::exp(std::clamp(margin, -kLargestExponent, kLargestExponent));
  if (link != Link::logistic) return margin;
  return std::clamp(1 / (1 + std::exp(-margin)), kLeastProbability, 1 - kLeastProbability);
}

}  // namespace tussock::xgboost
