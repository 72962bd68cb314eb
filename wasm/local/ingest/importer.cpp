#include "crosstally/local/importer.hpp"

#include "crosstally/base/input.hpp"
#include "crosstally/json/parse.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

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

Result<Importer::Outcome> Importer::commit(RawTable& raw, const std::vector<std::size_t>& targets,
                                           BatchOrder order) {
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
    batch->event = order.event;
    if (MaybeProblem refusal = sink_.refusal(*batch)) return *refusal;
    if (trial) learn_fields(*trial, *batch);
    batches.push_back(std::move(*batch));
  }
  Outcome outcome;
  for (Batch& batch : batches) {
    if (!batch.stamp.is_event)
      outcome.replaced = std::max(outcome.replaced, sink_.replaced_by(batch));
    // Even an outdated event brings its fields, or they would depend on the order of events.
    for (const TypedColumn& typed : batch.columns) {
      const Field* held = catalog_.find(typed.field.name);
      if (held != nullptr && !held->guessed && held->type != typed.field.type) sink_.widen(*held);
    }
    outcome.changed |= learn_fields(catalog_, batch);
    outcome.changed |= sink_.write(std::move(batch));
  }
  return outcome;
}

MaybeProblem Importer::begin_load(std::string_view options_json) {
  auto parsed = parse_json(options_json, reason::invalid_request, "The options");
  if (!parsed) return parsed.error();
  Complaint complaint{reason::invalid_request};
  KeysRead keys;
  const Input input(*parsed, "options", complaint, &keys);
  LoadOptions options = read_load_options(input);
  // web/local/load.ts keeps these to itself, but a misspelling should find them.
  input.accept("signal");
  input.accept("onProgress");
  input.refuse_unread();
  if (complaint.first) return complaint.first;

  const std::vector<Target>& all = catalog_.domain().targets;
  auto targets = targets_of(options.entity.empty() ? all[0].entity : options.entity);
  if (!targets) return targets.error();
  load_targets_ = std::move(*targets);
  load_ = std::make_unique<FileLoad>(*parsed, std::move(options), catalog_, all[load_targets_[0]],
                                     normalize_);
  return {};
}

Result<std::string> Importer::finish_load() {
  const std::unique_ptr<FileLoad> load = std::move(load_);
  if (MaybeProblem fault = load->finish()) return *fault;
  RawTable& raw = load->raw();
  auto outcome = commit(raw, load_targets_, {.dialect = load->dialect()});
  if (!outcome) return outcome.error();

  Json report = json_object("rows", raw.rows());
  report["warnings"] = raw.warnings();
  if (outcome->replaced > 0) {
    report["replaced"] = outcome->replaced;
    report["warnings"].push_back(
        concat({format_count(outcome->replaced),
                " of the rows replaced earlier ones with the same id. If each file has its own "
                "ids, set domain.id to false."}));
  }
  if (!raw.doubts().empty()) report["doubts"] = raw.doubts();
  return dump(report);
}

}  // namespace crosstally::local
