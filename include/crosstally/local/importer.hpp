#pragma once

#include <memory>

#include "crosstally/local/event.hpp"
#include "crosstally/local/json_reader.hpp"
#include "crosstally/local/object_reader.hpp"
#include "crosstally/local/sheet_reader.hpp"

namespace crosstally::local {

inline constexpr std::string_view unknown_entity = "unknown_entity";

// The way in, for files and events alike. A load or an event reaches the sink whole or not at all.
class Importer {
 public:
  Importer(Catalog& catalog, Sink& sink) : catalog_(catalog), sink_(sink) {}

  // `format` is "json", "jsonl", "sheet" (see SheetReader) or "tape", which alone has words (see
  // ObjectReader).
  MaybeProblem begin_load(std::string_view options_json);
  MaybeProblem read(std::string_view piece, std::span<const std::uint32_t> words = {});
  // Gives `{ rows, warnings }`, and `doubts` if there are any.
  Result<std::string> finish_load();
  void abandon_load() { load_.reset(); }

  // True when the event changed something.
  Result<bool> apply(std::string_view event_json);

 private:
  struct Load {
    explicit Load(std::string_view unit) : raw(unit) {}
    RawTable raw;
    std::optional<JsonReader> json;
    std::optional<SheetReader> sheet;
    std::optional<ObjectReader> objects;
    std::vector<std::size_t> targets;
    Dialect dialect;
  };

  Result<std::vector<std::size_t>> targets_of(std::string_view entity) const;
  Result<bool> commit(RawTable& raw, const std::vector<std::size_t>& targets, BatchOrder order,
                      Strings& warnings);

  Catalog& catalog_;
  Sink& sink_;
  std::unique_ptr<Load> load_;
};

}  // namespace crosstally::local
