// XGBoost's objectives and base scores, to ours and back.
#pragma once

#include "tussock/tree.h"

namespace tussock::xgboost {

/// The number that shapes an objective's loss. Its key is our parameter's name too.
struct LossSetting {
  std::string_view objective;
  const char* group;
  const char* key;
};

inline constexpr LossSetting kLossSettings[] = {
    {"reg:pseudohubererror", "pseudo_huber_param", "huber_slope"},
    {"reg:quantileerror", "quantile_loss_param", "quantile_alpha"},
    {"reg:tweedie", "tweedie_regression_param", "tweedie_variance_power"},
};

/// True if the text is one number from 0 up, alone or as a list.
bool parse_setting(std::string_view text, double& value);

/// Throws a data Error for an objective whose predictions no link of ours gives.
Link link_of(const std::string& objective, std::size_t outputs);

/// The members of the document's "objective". XGBoost trains on with it, so it is the ensemble's own where
/// possible, and otherwise one that predicts alike.
std::string write_objective(const Ensemble& ensemble);

/// XGBoost keeps a base score as a prediction, and we keep it as a margin.
float margin_of(float base_score, Link link);
float base_score_of(float margin, Link link);

}  // namespace tussock::xgboost
