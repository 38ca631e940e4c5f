// Scores parts of the data by themselves, to show where a model fails.
#pragma once

#include "tussock/evaluate.h"

namespace tussock {

/// Whether predictions of this many columns can be compared with the labels.
bool fits_labels(const Examples& examples, std::size_t width);

Scores score_held_out(const Examples& examples, const HeldOut& held_out);

/// The least accurate first.
std::vector<Slice> worst_recordings(const Evaluation& evaluation, std::size_t most);

/// The lowest and highest recall of a class among the repeats, of which there must be one.
std::pair<double, double> recall_range(const Evaluation& evaluation, std::size_t index);

/// Slowest first; empty if the robot never moves. The data must have a named speed.
std::vector<Slice> slice_by_speed(const Examples& examples, std::span<const HeldOut> repeats);

/// Fills the evaluation's recordings and speed bands, where the data has them.
void add_slices(Evaluation& evaluation, const Examples& examples, std::span<const HeldOut> repeats);

}  // namespace tussock
