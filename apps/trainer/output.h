// Output files, which are whole or absent whatever happens.
#pragma once

#include <filesystem>
#include <functional>

#include "commands.h"
#include "tussock/csv_writer.h"

namespace tussock::trainer {

/// Throws, before any long work, if one of the request's outputs cannot be written or is one of its inputs.
void check_output(const Request& request);

/// Puts off Ctrl-C until `write` has finished with `path`.
void write_whole(const std::filesystem::path& path, const std::function<void()>& write);

void save_model(const Model& model, const std::filesystem::path& path);

void write_text(const std::filesystem::path& path, std::string_view text);

/// To standard output if `path` is empty.
void write_csv(const std::filesystem::path& path, const std::function<void(CsvWriter&)>& write);

}  // namespace tussock::trainer
