// Entities that a node tells apart by their ids. The node counts them, and sends no id unless it
// gives its records anyway.
#include "crosstally/counts/cohort.hpp"
#include "crosstally/counts/has_conditions.hpp"
#include "crosstally/counts/substitute.hpp"
#include "crosstally/translate/localize.hpp"

namespace crosstally {
namespace {

// What a cohort shares with those that are narrowed from it.
struct Identification {
  NodeField id;
  bool is_single_valued = false;
  bool may_share_records = false;  // several entities may lie in the children of one record
  std::size_t counts_asked = 0;
};

class EntityCohort final : public Cohort {
 public:
  EntityCohort(Source& source, std::shared_ptr<Identification> identification, Filter filter)
      : Cohort(source),
        identification_(std::move(identification)),
        filter_(std::move(filter)),
        scope_(source.scope(settle(
            filter_, [this](const Filter& clause) { return is_beyond_record(clause); }, true))),
        size_(ask_count(filter_)) {}

  const AskedCount& size() const override { return size_; }
  const ScopePtr& scope() const override { return scope_; }
  bool is_by_id() const override { return true; }
  bool has_one_id_a_record() const override { return identification_->is_single_valued; }
  CohortPtr records() const override { return cohort_of_records(source(), scope_); }

  AskedCount count(const Filter& filter) const override { return ask_count(both(filter_, filter)); }

  CohortPtr narrow(const Filter& filter) const override {
    return std::make_shared<const EntityCohort>(source(), identification_, both(filter_, filter));
  }

  bool can_list() const override {
    return node().can.entity_terms && has_conditions(filter_).empty();
  }

  const Question* ask_list(Probe terms, const Filter& filter) const override {
    return ask(std::move(terms), both(filter_, filter));
  }

 private:
  const Field& id() const { return *identification_->id.field; }

  // Whether a record that fails the clause may still belong to an entity that meets it.
  bool is_beyond_record(const Filter& clause) const {
    if (clause.op == Op::has) return true;
    if (!identification_->may_share_records || !clause.is_leaf()) return false;
    const Field* field = source().vocabulary().find(clause.field).field;
    return field && field->has_children();
  }

  const Question* ask(Probe probe, const Filter& filter) const {
    probe.entity_id = id().name;
    if (!identification_->may_share_records) {
      probe.scope = source().scope(filter);
      return source().ask_optional(std::move(probe));
    }
    Strings lacking;
    auto local = localize(filter, source().vocabulary(), lacking);
    for (const std::string& field : lacking) source().note_lacking(field);
    if (!local) source().fail(std::move(local.error()));
    const bool is_nobody = !local || local->is_nothing();
    probe.scope = source().scope(is_nobody ? nothing() : everything());
    if (!is_nobody) probe.entity_scope = make_scope(std::move(*local));
    return source().ask_optional(std::move(probe));
  }

  const Question* ask_ids(const Filter& filter) const {
    return source().ask_optional(
        {.measure = Measure::terms, .scope = source().scope(filter), .field = id().name});
  }

  AskedCount ask_count(const Filter& filter) const {
    std::vector<AskedCount::Term> terms;
    if (source().problem()) return {node(), terms};
    for (const auto& [weight, part] : expand_has(filter)) {
      terms.push_back({node().can.entities ? ask({}, part) : ask_ids(part), weight});
    }
    identification_->counts_asked += terms.size();
    if (identification_->counts_asked > limits::entity_counts) {
      source().fail(
          {reason::invalid_request,
           concat({"The request takes more than the limit of ", format_count(limits::entity_counts),
                   " distinct counts on one node: each bucket takes one, and each has condition "
                   "doubles that. Use top, wider intervals, or fewer fields or conditions."})});
    }
    return {node(), std::move(terms)};
  }

  std::shared_ptr<Identification> identification_;
  Filter filter_;
  ScopePtr scope_;
  AskedCount size_;
};

// Empty if the node can count the entity by this id.
std::string obstacle(const NodeConfig& node, const Entity& entity, const NodeField& id) {
  if (entity.id.empty()) return "The entity has no id, and the node's documents setting is not it.";
  if (!id.field || id.type == FieldType::text) {
    return concat({"It has no field ", quote(entity.id),
                   " of whole values: name that in its fieldMap, or set documents."});
  }
  const bool can_send_ids = node.records && id.can_list && !id.field->has_children();
  if (node.can.entities || can_send_ids) return {};
  return "Its kind cannot count distinct values without sending them: set documents, or records.";
}

}  // namespace

CohortPtr cohort_of_entities(Source& source, const Entity& entity, const Filter& filter) {
  const NodeConfig& node = source.node();
  if (node.documents == entity.name) {
    return cohort_of_records(source, source.scope(without_has(filter)));
  }
  const NodeField id = source.vocabulary().find(entity.id);
  if (const std::string cause = obstacle(node, entity, id); !cause.empty()) {
    source.fail(
        {reason::unsupported, concat({"The node cannot count ", quote(entity.name), ". ", cause})});
    return cohort_of_records(source, source.scope(nothing()));
  }
  const bool is_single_valued = is_among(entity.id, node.single_valued);
  const bool may_share_records = id.field->has_children() && !is_single_valued;
  // A code that stands for no id is nobody's.
  const Filter identified =
      id.has_missing_codes() ? both(filter, negate(leaf(Op::missing, entity.id))) : filter;
  return std::make_shared<const EntityCohort>(
      source, std::make_shared<Identification>(id, is_single_valued, may_share_records),
      identified);
}

}  // namespace crosstally
