// The back end's jobs. Each has a Device to itself.
#pragma once

#include "device.h"
#include "train/backend.h"

namespace tussock::cuda {

std::unique_ptr<BoostingSession> start_boosting(std::unique_ptr<Device> device, const BoostingJob& job);
std::vector<Tree> grow_forest(Device& device, const ForestJob& job, const TreeCounter& count);
void predict(Device& device, const Ensemble& ensemble, const PredictionJob& job);

std::shared_ptr<const Backend> make_backend(OpenDevice open);

}  // namespace tussock::cuda
