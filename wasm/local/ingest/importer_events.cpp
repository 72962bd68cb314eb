// The importer's way in for events.
#include "crosstally/local/event_dates.hpp"
#include "crosstally/local/importer.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

Result<Document> parse_event(std::string_view json) {
  if (json.size() > most::record_bytes) {
    return Problem{reason::too_large, concat({"The event passes the limit of ",
                                              format_count(most::record_bytes >> 20), " MiB."})};
  }
  auto document = Document::read(json);
  if (!document) return Problem{invalid_data, "The event is not valid JSON, or nests too deeply."};
  return document;
}

MaybeProblem add_event_row(const Event& event, RawTable& raw) {
  if (event.data.is_object()) return raw.add_record(event.data, 0);
  raw.add_row(0);
  return {};
}

// The most specific of the event's names that the domain knows, or else its plain name.
const std::string& entity_of(const Event& event, const Domain& domain) {
  for (const std::string& name : event.entities) {
    const auto has_name = [&](const Target& target) { return target.entity == name; };
    if (std::ranges::any_of(domain.targets, has_name)) return name;
  }
  return event.entities.back();
}

std::optional<TimeUnit> stated_unit(const Domain& domain, const std::vector<std::size_t>& targets,
                                    std::string_view column) {
  for (const auto& [field, unit] : domain.event_date_units) {
    for (const std::size_t target : targets) {
      if (loose_name(field) == loose_name(concat({domain.targets[target].path, column}))) {
        return unit;
      }
    }
  }
  return {};
}

}  // namespace

Result<bool> Importer::apply(std::string_view event_json, std::size_t number) {
  auto document = parse_event(event_json);
  if (!document) {
    // Blank text, as a stream may send to keep its connection open, hides no change.
    const bool is_blank = event_json.find_first_not_of(" \t\r\n") == std::string_view::npos;
    if (!is_blank) sink_.note_refused({.cause = document.error().message});
    return document.error();
  }
  const std::optional<Event> event = read_event(document->root());
  if (!event) return false;
  if (event->entities.empty()) {
    sink_.note_refused({.cause = event->fault->message});
    return *event->fault;
  }
  const std::string& entity = entity_of(*event, catalog_.domain());
  auto targets = targets_of(entity);
  if (!targets) return targets.error();

  auto changed =
      event->fault ? Result<bool>(*event->fault) : commit_event(*event, *targets, number);
  if (changed) return changed;
  const std::size_t target = targets->front();
  sink_.note_refused({.entity = entity,
                      .row = {catalog_.domain().targets[target].path, id_of(*event, target)},
                      .stamp = event->stamp,
                      .needs_later_change = changed.error().code == unordered,
                      .cause = changed.error().message});
  return changed;
}

RawTable Importer::table_for_event(std::size_t target) const {
  const auto prepare = [&domain = catalog_.domain(), target](RawColumn& column) {
    mark_ids(column, domain, domain.targets[target]);
  };
  return RawTable("", {prepare, normalize_});
}

Result<bool> Importer::commit_event(const Event& event, const std::vector<std::size_t>& targets,
                                    std::size_t number) {
  RawTable raw = table_for_event(targets.front());
  if (MaybeProblem fault = add_event_row(event, raw)) return *fault;

  BatchOrder order{.stamp = event.stamp, .id = event.id, .event = number};
  order.dialect.is_event = true;
  MaybeProblem date_fault;
  order.dialect.to_instant = [&](std::string_view column, double value) {
    const auto unit = stated_unit(catalog_.domain(), targets, column);
    auto instant = read_event_date(event, column, value, unit);
    if (instant) return *instant;
    date_fault = instant.error();
    return std::numeric_limits<double>::infinity();  // is no date, so the row is refused
  };
  auto outcome = commit(raw, targets, std::move(order));
  if (outcome) return outcome->changed;
  return date_fault ? *date_fault : outcome.error();
}

std::string Importer::id_of(const Event& event, std::size_t target) const {
  RawTable raw = table_for_event(target);
  if (!event.stamp.is_event || add_event_row(event, raw)) return {};
  // Of a delete, nothing but the id is read.
  auto batch =
      make_batch(raw, catalog_,
                 {.target = target, .stamp = {.is_event = true, .deleted = true}, .id = event.id});
  return batch ? std::string(batch->ids.text(1)) : std::string();
}

}  // namespace crosstally::local
