#include "crosstally/local/file_load.hpp"

#include "crosstally/local/batch.hpp"
#include "crosstally/local/json_reader.hpp"
#include "crosstally/local/object_reader.hpp"
#include "crosstally/local/sheet_reader.hpp"

namespace crosstally::local {
namespace {

// An option's entry for a column: under its own name, or else one spelt nearly so.
template <class Entry>
Entry entry_for(const std::string& name, const std::map<std::string, Entry>& entries) {
  if (const auto exact = entries.find(name); exact != entries.end()) return exact->second;
  for (const auto& [key, entry] : entries) {
    if (loose_name(key) == loose_name(name)) return entry;
  }
  return {};
}

}  // namespace

void mark_ids(RawColumn& column, const Domain& domain, const Target& target) {
  const std::string name = loose_name(column.name);
  column.is_id = name == loose_name(target.id) && (target.is_reference() || !domain.ignores_ids);
  column.is_key = std::ranges::any_of(domain.targets, [&](const Target& other) {
    return other.is_reference() && name == loose_name(other.key);
  });
}

FileLoad::FileLoad(Json given, LoadOptions options, const Catalog& catalog, const Target& target,
                   std::function<std::string(std::string_view)> normalize)
    : given_(std::move(given)),
      options_(std::move(options)),
      catalog_(catalog),
      target_(target),
      dialect_{.decimal_comma = options_.decimal_comma, .day_first = options_.day_first},
      raw_("Row", {[this](RawColumn& column) { prepare(column); }, std::move(normalize)}) {
  for (const auto& [name, field] : catalog.fields()) known_[loose_name(name)] = field;
}

void FileLoad::prepare(RawColumn& column) {
  mark_ids(column, catalog_.domain(), target_);
  column.separator = entry_for(column.name, options_.separators);
  Strings codes = entry_for(column.name, options_.missing_by_field);
  if (codes.empty() && !column.is_id) codes = options_.missing;
  for (const std::string& code : codes) column.missing.push_back(fold_case(code));

  const auto known = known_.find(loose_name(concat({target_.path, ".", column.name})));
  expected_.push_back(known != known_.end() ? known->second : Field{.guessed = !column.is_id});
}

MaybeProblem FileLoad::choose_reader(std::string_view found_json) {
  auto found = Document::read(found_json);
  if (!found) return found.error();
  const std::string_view format = found->root()["format"].text();
  dialect_.has_semicolons = found->root()["delimiter"].text() == ";";
  if (format == "json" || format == "jsonl") {
    raw_.count_in("Line");
    reader_ = std::make_unique<JsonReader>(raw_, target_.id, format == "jsonl", options_.records);
  } else if (format.empty() || format == "parquet") {
    reader_ = std::make_unique<ObjectReader>(raw_);
  } else {
    reader_ = std::make_unique<SheetReader>(raw_, options_);
  }
  Complaint complaint{reason::invalid_request};
  check_options_apply(Input(given_, "load", complaint), format);
  return complaint.first;
}

MaybeProblem FileLoad::read(std::string_view piece, std::span<const std::uint32_t> words) {
  if (MaybeProblem fault = reader_->read(piece, words)) return fault;
  const ColumnTyper typer(raw_, dialect_);
  for (std::size_t i = 0; i < raw_.fields().size(); ++i)
    typer.read_ahead(raw_.fields()[i], expected_[i]);
  return check_size(raw_.rows(), raw_.bytes());
}

MaybeProblem FileLoad::check_named(std::string_view option, const std::string& name) {
  Strings names;
  for (const RawColumn& column : raw_.fields()) {
    if (loose_name(column.name) == loose_name(name)) return {};
    names.push_back(column.name);
  }
  if (raw_.rows() == 0) return {};
  return Problem{reason::invalid_request,
                 concat({"The load option ", option, " names ", quote(name),
                         ", which is not a field of the file.", suggestion(name, names)})};
}

MaybeProblem FileLoad::finish() {
  if (MaybeProblem fault = reader_->finish()) return fault;
  for (const auto& [name, separator] : options_.separators) {
    if (MaybeProblem fault = check_named("split", name)) return fault;
  }
  for (const auto& [name, codes] : options_.missing_by_field) {
    if (MaybeProblem fault = check_named("missing", name)) return fault;
  }
  return {};
}

}  // namespace crosstally::local
