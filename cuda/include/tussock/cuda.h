#pragma once

#include <memory>

#include "tussock/model.h"

namespace tussock {

/// A back end on the CUDA card with this number, for TrainOptions::backend and PredictOptions::backend. It
/// gives the same bytes as the CPU. Threads may share it; their jobs run on the card one at a time.
/// Throws a device Error if there is no driver or no such card, if Tussock was built without CUDA, and in a
/// process forked from one that has used CUDA.
std::shared_ptr<const Backend> open_cuda(int card = 0);

/// The cards that this process sees. It throws as open_cuda() does, rather than return 0.
int count_cuda_cards();

}  // namespace tussock
