#pragma once

#include <memory>

#include "crosstally/local/event.hpp"
#include "crosstally/local/file_load.hpp"

namespace crosstally::local {

inline constexpr std::string_view unknown_entity = "unknown_entity";

// The way in, for files and events alike. A load or an event reaches the sink whole or not at all.
class Importer {
 public:
  // Puts text in Unicode's NFC.
  using Normalize = std::function<std::string(std::string_view)>;

  Importer(Catalog& catalog, Sink& sink, Normalize normalize = {})
      : catalog_(catalog), sink_(sink), normalize_(std::move(normalize)) {}

  // Takes the options of `load()`. The file then goes to `load()`, piece by piece.
  MaybeProblem begin_load(std::string_view options_json);
  FileLoad& load() { return *load_; }
  // Gives `{ rows, warnings }`, with `replaced` and `doubts` if there are any.
  Result<std::string> finish_load();
  void abandon_load() { load_.reset(); }

  // True when the event changed something. The sink is told of a refusal, unless the event is for
  // an entity that it does not hold. `number` identifies the event to a sink that refuses it later.
  Result<bool> apply(std::string_view event_json, std::size_t number = 0);

 private:
  struct Outcome {
    bool changed = false;
    std::size_t replaced = 0;
  };

  Result<std::vector<std::size_t>> targets_of(std::string_view entity) const;
  Result<Outcome> commit(RawTable& raw, const std::vector<std::size_t>& targets, BatchOrder order);
  Result<bool> commit_event(const Event& event, const std::vector<std::size_t>& targets,
                            std::size_t number);
  RawTable table_for_event(std::size_t target) const;
  // Empty if it cannot be read.
  std::string id_of(const Event& event, std::size_t target) const;

  Catalog& catalog_;
  Sink& sink_;
  Normalize normalize_;
  std::unique_ptr<FileLoad> load_;
  std::vector<std::size_t> load_targets_;
};

}  // namespace crosstally::local
