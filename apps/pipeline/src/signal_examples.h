#pragma once

#include "tussock/examples.h"

namespace tussock {

/// The flag of an option that was given and is only for signals; empty if there is none.
std::string signal_option_in(const DataOptions& options);

/// The recordings that load_signal_examples() cuts into windows.
std::vector<Recording> read_training_recordings(const std::filesystem::path& path, const DataOptions& options,
                                                const Split& split, const NoteSink& notes);

/// Throws Error unless the windows are of two classes or more.
void require_classes(const Examples& examples, const std::filesystem::path& path);

/// load_examples_for(), where `recipe` is that of `inputs`.
Examples load_signals_for(const ModelInputs& inputs, const FittedRecipe& recipe,
                          const std::filesystem::path& path, const DataOptions& options, Labels labels,
                          const NoteSink& notes);

}  // namespace tussock
