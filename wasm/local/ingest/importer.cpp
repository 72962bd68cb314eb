#include "crosstally/local/importer.hpp"

#include "crosstally/base/input.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

// False for the first of two words, true for the second.
std::optional<bool> read_choice(const Input& input, std::string_view first,
                                std::string_view second) {
  if (!input) return {};
  const std::string text = input.text();
  if (text != first && text != second) {
    input.reject(concat({"must be ", quote(first), " or ", quote(second), "."}));
  }
  return text == second;
}

bool learn_fields(Catalog& catalog, const Batch& batch) {
  if (batch.target == 0 && !batch.id_field.empty()) catalog.learn_id_field(batch.id_field);
  bool learnt = false;
  for (const TypedColumn& typed : batch.columns)
    learnt |= catalog.learn(typed.field, batch.stamp.is_event);
  return learnt;
}

}  // namespace

Result<std::vector<std::size_t>> Importer::targets_of(std::string_view entity) const {
  const std::vector<Target>& all = catalog_.domain().targets;
  std::vector<std::size_t> targets;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].entity == entity) targets.push_back(i);
  }
  if (!targets.empty()) return targets;
  Strings known;
  for (const Target& target : all) known.push_back(quote(target.entity));
  sort_unique(known);
  return Problem{unknown_entity,
                 concat({"The entity ", quote(entity), " is not one of ", join(known, ", "), "."})};
}

Result<bool> Importer::commit(RawTable& raw, const std::vector<std::size_t>& targets,
                              BatchOrder order, Strings& warnings) {
  // An entity with several targets is typed against a copy, so that a late fault changes nothing.
  std::optional<Catalog> trial;
  if (targets.size() > 1) trial = catalog_;
  const std::vector<RawColumn> spare = trial ? raw.fields() : std::vector<RawColumn>();

  std::vector<Batch> batches;
  order.first_number = sink_.rows() + 1;
  for (const std::size_t target : targets) {
    if (!batches.empty()) raw.fields() = spare;
    order.target = target;
    auto batch = make_batch(raw, trial ? *trial : catalog_, order);
    if (!batch) return batch.error();
    if (MaybeProblem refusal = sink_.refusal(*batch)) return *refusal;
    if (trial) learn_fields(*trial, *batch);
    batches.push_back(std::move(*batch));
  }
  bool changed = false;
  for (Batch& batch : batches) {
    warnings.insert(warnings.end(), batch.warnings.begin(), batch.warnings.end());
    // Even an outdated event brings its fields, or they would depend on the order of events.
    for (const TypedColumn& typed : batch.columns) {
      const Field* held = catalog_.find(typed.field.name);
      if (held != nullptr && !held->guessed && held->type != typed.field.type) sink_.widen(*held);
    }
    changed |= learn_fields(catalog_, batch);
    changed |= sink_.write(std::move(batch));
  }
  return changed;
}

MaybeProblem Importer::begin_load(std::string_view options_json) {
  auto parsed = parse_json(options_json, reason::invalid_request, "The options");
  if (!parsed) return parsed.error();
  Complaint complaint{reason::invalid_request};
  const Input options(*parsed, "options", complaint);
  options.allow_only({"format", "entity", "delimiter", "headerRow", "decimal", "dateOrder",
                      "encoding", "signal", "onProgress"});
  auto targets = targets_of(options["entity"].text_or(catalog_.domain().targets[0].entity));
  if (!targets) return targets.error();

  const std::string format = options["format"].text();
  const bool is_json = format == "json" || format == "jsonl";
  load_ = std::make_unique<Load>(is_json ? "Line" : "Row");
  load_->targets = std::move(*targets);
  load_->dialect = {.decimal_comma = read_choice(options["decimal"], ".", ","),
                    .day_first = read_choice(options["dateOrder"], "month-first", "day-first"),
                    .has_semicolons = options["delimiter"].text_or("") == ";"};
  if (is_json) {
    load_->json.emplace(load_->raw, catalog_.domain().targets[load_->targets[0]].id,
                        format == "jsonl");
  } else if (format == "sheet") {
    load_->sheet.emplace(load_->raw, options["headerRow"].whole_or(0, 1, most::rows));
  } else {
    load_->objects.emplace(load_->raw);
  }
  return complaint.first;
}

MaybeProblem Importer::read(std::string_view piece, std::span<const std::uint32_t> words) {
  MaybeProblem fault = load_->json    ? load_->json->read(piece)
                       : load_->sheet ? load_->sheet->read(piece)
                                      : load_->objects->read(words, piece);
  return fault ? fault : check_size(load_->raw.rows(), load_->raw.bytes());
}

Result<std::string> Importer::finish_load() {
  const std::unique_ptr<Load> load = std::move(load_);
  if (MaybeProblem fault = load->json    ? load->json->finish()
                           : load->sheet ? load->sheet->finish()
                                         : MaybeProblem()) {
    return *fault;
  }
  Strings warnings = load->sheet ? load->sheet->warnings() : Strings();
  auto outcome = commit(load->raw, load->targets, {.dialect = load->dialect}, warnings);
  if (!outcome) return outcome.error();
  Json report = json_object("rows", load->raw.rows());
  report["warnings"] = warnings;
  if (load->sheet && !load->sheet->doubts().empty()) report["doubts"] = load->sheet->doubts();
  return dump(report);
}

Result<bool> Importer::apply(std::string_view event_json) {
  if (event_json.size() > most::record_bytes) {
    return Problem{reason::too_large, concat({"The event passes the limit of ",
                                              format_count(most::record_bytes >> 20), " MiB."})};
  }
  auto document = Document::read(event_json);
  if (!document) return Problem{invalid_data, "The event is not valid JSON, or nests too deeply."};
  auto read = read_event(document->root());
  if (!read) return read.error();
  if (!*read) return false;
  Event& event = **read;
  auto targets = targets_of(event.entity);
  if (!targets) return targets.error();

  RawTable raw("");
  if (!event.data.is_object()) {
    raw.add_row(0);
  } else if (MaybeProblem fault = raw.add_record(event.data, 0)) {
    return *fault;
  }
  event.dialect.is_event = true;
  Strings warnings;
  return commit(raw, *targets,
                {.stamp = event.stamp, .dialect = std::move(event.dialect), .id = event.id},
                warnings);
}

}  // namespace crosstally::local
