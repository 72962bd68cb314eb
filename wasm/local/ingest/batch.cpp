#include "crosstally/local/batch.hpp"

#include <array>
#include <charconv>

#include "crosstally/local/digest.hpp"
#include "crosstally/local/limits.hpp"

namespace crosstally::local {
namespace {

// A field of the records, as the rows of the target name it.
std::string_view own_name(std::string_view name, const Target& target) {
  return target.is_reference() ? name.substr(target.path.size() + 1) : name;
}

class BatchMaker {
 public:
  BatchMaker(RawTable& raw, const Catalog& catalog, const BatchOrder& order)
      : raw_(raw),
        catalog_(catalog),
        order_(order),
        target_(catalog.domain().targets[order.target]),
        batch_{.target = order.target, .stamp = order.stamp} {
    for (RawColumn& written : raw.fields()) exact_[written.name] = &written;
  }

  Result<Batch> make() {
    if (MaybeProblem fault = take_ids()) return *fault;
    if (batch_.stamp.deleted) return std::move(batch_);
    if (MaybeProblem fault = take_fields()) return *fault;
    // Before widening, which depends on the events that came earlier.
    if (batch_.stamp.is_event) batch_.stamp.digest = digest_of(batch_.columns);
    for (TypedColumn& typed : batch_.columns) {
      const Field* known = catalog_.find(typed.field.name);
      if (is_open(typed.field.name) && known != nullptr && !known->guessed) widen(typed, *known);
    }
    return std::move(batch_);
  }

 private:
  // Whether the field is read as if no event had come before this one.
  bool is_open(std::string_view name) const {
    return order_.stamp.is_event && !catalog_.is_settled(name);
  }

  // The raw table's field of that name, or else one spelt nearly so that has no meaning of its own.
  RawColumn* find(std::string_view name) {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    if (!loose_) {
      loose_.emplace();
      for (RawColumn& written : raw_.fields()) {
        if (target_.is_reference() || catalog_.find(written.name) == nullptr ||
            is_open(written.name)) {
          loose_->try_emplace(loose_name(written.name), &written);
        }
      }
    }
    const auto found = loose_->empty() ? loose_->end() : loose_->find(loose_name(name));
    return found == loose_->end() ? nullptr : found->second;
  }

  Problem fault(Row row, std::string_view cause) const {
    return raw_.fault_at(raw_.place_of(row), cause);
  }

  MaybeProblem check_ids(const Column& ids, const std::string& name) const {
    const std::string_view advice =
        target_.is_reference() || catalog_.domain().requires_ids || order_.stamp.is_event
            ? ""
            : " Set domain.id to the field that identifies a record, or to false to number them.";
    for (Row row = 0; row < raw_.rows(); ++row) {
      const Code id = ids.at(row);
      if (ids.text(id).empty() || ids.is_list(id)) {
        return fault(row, concat({"The record needs one value in ", quote(name), ".", advice}));
      }
      if (id != row + 1) {
        return fault(row, concat({"The ", quote(name), " ", quote(ids.text(id)),
                                  " was already used at ", raw_.place_name(id - 1), ".", advice}));
      }
    }
    return {};
  }

  void number_rows() {
    std::array<char, 24> id = {'#'};
    for (Row row = 0; row < raw_.rows(); ++row) {
      const char* end = std::to_chars(&id[1], &id.back(), order_.first_number + row).ptr;
      batch_.ids.set(row, batch_.ids.add_text({id.data(), end}));
    }
  }

  MaybeProblem take_ids() {
    const bool is_records = !target_.is_reference();
    const bool is_settled = is_records && !catalog_.id_field().empty();
    std::string name = is_settled ? catalog_.id_field() : target_.id;
    const bool ignores_ids = is_records && catalog_.domain().ignores_ids;
    RawColumn* written = ignores_ids ? nullptr : find(name);

    if (written != nullptr) {
      if (!is_settled && !order_.stamp.is_event) name = written->name;
      if (MaybeProblem problem = check_ids(written->column, name)) return problem;
      if (!order_.id.empty() && order_.id != written->column.text(1)) {
        return fault(0, concat({"The event's id is ", quote(order_.id), ", but its data has ",
                                quote(written->column.text(1)), "."}));
      }
      batch_.ids = std::exchange(written->column, {});
      id_source_ = written;
    } else if (!order_.id.empty()) {
      batch_.ids.set(0, batch_.ids.add_text(order_.id));
    } else if (is_settled || !is_records || order_.stamp.is_event) {
      if (MaybeProblem problem = check_ids({}, name)) return problem;
    } else {
      number_rows();
      return {};
    }
    if (!ignores_ids) batch_.id_field = std::move(name);
    return {};
  }

  // Each field to keep, under the name that the records give it. Null stands for the ids.
  std::map<std::string, RawColumn*> choose_fields() {
    std::map<std::string, RawColumn*> chosen;
    for (const std::string& name : target_.fields) {
      const std::string_view own = own_name(name, target_);
      RawColumn* written = find(own);
      if (own == target_.id || (written != nullptr && written == id_source_))
        chosen[name] = nullptr;
      else if (written != nullptr)
        chosen[name] = written;
    }
    if (target_.is_reference()) return chosen;

    // An event's names must not depend on which events came before it.
    std::map<const RawColumn*, std::string_view> renamed;
    for (const auto& [name, field] :
         order_.stamp.is_event ? catalog_.domain().declared : catalog_.fields()) {
      if (!exact_.contains(name)) renamed.try_emplace(find(name), name);
    }
    for (RawColumn& written : raw_.fields()) {
      const auto known = renamed.find(&written);
      if (&written == id_source_) continue;
      chosen[known == renamed.end() ? written.name : std::string(known->second)] = &written;
    }
    // As a keyword, the id field is the ids themselves.
    const Field* id = batch_.id_field.empty() ? nullptr : catalog_.find(batch_.id_field);
    if (id != nullptr && id->type != FieldType::keyword) chosen[id->name] = nullptr;
    return chosen;
  }

  MaybeProblem take_fields() {
    ColumnTyper typer(raw_, order_.dialect);
    std::size_t field_count = catalog_.fields().size();
    for (const auto& [name, written] : choose_fields()) {
      const Field* known = catalog_.find(name);
      if (known == nullptr && ++field_count > most::fields) {
        return Problem{reason::too_large, concat({quote(name), " is a field beyond the limit of ",
                                                  format_count(most::fields), " fields."})};
      }
      std::optional<RawColumn> ids;
      if (written == nullptr) ids = {name, batch_.ids, RawColumn::string};
      const bool has_type = known != nullptr && !is_open(name);
      auto typed = typer.type(ids ? *ids : *written,
                              has_type ? *known : Field{.name = name, .guessed = true},
                              catalog_.domain().declared.contains(name));
      if (!typed) return typed.error();
      if (written != nullptr) typed->places = written->places;
      batch_.columns.push_back(std::move(*typed));
    }
    if (!order_.stamp.is_event && raw_.rows() > 0) warn_of_absent_fields();
    return {};
  }

  void warn_of_absent_fields() {
    Strings wanted = target_.fields;
    if (!target_.is_reference()) {
      for (const auto& [name, field] : catalog_.domain().declared) wanted.push_back(name);
      for (const Target& other : catalog_.domain().targets) {
        std::erase_if(wanted,
                      [&](const std::string& name) { return is_among(name, other.fields); });
      }
    }
    for (const std::string& name : wanted) {
      const std::string_view own = own_name(name, target_);
      if (find(own) == nullptr) raw_.warn(concat({"No record has ", quote(own), "."}));
    }
  }

  RawTable& raw_;
  const Catalog& catalog_;
  const BatchOrder& order_;
  const Target& target_;
  Batch batch_;
  std::map<std::string_view, RawColumn*> exact_;
  std::optional<std::map<std::string, RawColumn*>> loose_;
  const RawColumn* id_source_ = nullptr;
};

}  // namespace

Result<Batch> make_batch(RawTable& raw, const Catalog& catalog, const BatchOrder& order) {
  return BatchMaker(raw, catalog, order).make();
}

MaybeProblem check_size(std::size_t rows, std::uint64_t bytes) {
  if (rows <= most::rows && bytes <= most::held_bytes) return {};
  return Problem{reason::too_large,
                 concat({"The data passes the limit of ", format_count(most::rows), " rows or ",
                         format_count(most::held_bytes >> 20),
                         " MiB in memory. Write it to OpenSearch in parts instead."})};
}

}  // namespace crosstally::local
