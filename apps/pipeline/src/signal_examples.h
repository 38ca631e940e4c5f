#pragma once

#include "tussock/examples.h"

namespace tussock {

/// load_examples_for(), where `recipe` is that of `inputs`.
Examples load_signals_for(const ModelInputs& inputs, const FittedRecipe& recipe,
                          const std::filesystem::path& path, const DataOptions& options, Labels labels,
                          const NoteSink& notes);

}  // namespace tussock
