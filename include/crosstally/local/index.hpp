#pragma once

#include "crosstally/local/table.hpp"

namespace crosstally::local {

// A field as a query reads it. Its column has a cell for every row.
struct FieldView {
  const Field& field;
  const Column& column;
};

// The records, with the values of their references written into them.
class Index final : public Sink {
 public:
  Index(const Catalog& catalog, WordBreaker::Platform platform);

  MaybeProblem refusal(const Batch& batch) const override;
  bool write(Batch batch) override;
  std::size_t replaced_by(const Batch& batch) const override;
  void note_refused(RefusedChange change) override;
  void forget_refused() override { refused_.clear(); }
  const RefusedChanges& refused() const override { return refused_; }
  void widen(const Field& held) override;
  std::size_t rows() const override { return tables_[0].rows(); }
  std::size_t bytes() const;

  const Catalog& catalog() const { return catalog_; }
  const Table& records() const { return tables_[0]; }
  WordBreaker& breaker() { return breaker_; }

  // A field that is not known reads as a keyword that no record has.
  FieldView view(const std::string& name);
  const WordIndex& words(const std::string& name);
  const Column& places(const std::string& name) { return stored(name).places; }
  // Does the work of `words` ahead of it. False if the turn was over first.
  bool index_words(const std::string& name, const IsTurnOver& is_turn_over);

  // Grows whenever an answer may have changed.
  std::size_t changes() const { return changes_; }

  // How many times a record has been enriched: the work that references cost.
  std::size_t enrichments() const { return enrichments_; }

 private:
  // The records that name each key of one reference.
  struct Referrers {
    Dictionary keys;
    std::vector<ankerl::unordered_dense::set<Row>> rows;
    ankerl::unordered_dense::set<Row>& of(std::string_view key);
  };

  StoredField& stored(const std::string& name);
  Strings keys_of(Row row, const Target& reference);
  void enrich(Row row, std::size_t target, const Strings& keys);

  const Catalog& catalog_;
  WordBreaker breaker_;
  std::vector<Table> tables_;  // by target, as is the next
  std::vector<Referrers> referrers_;
  StoredField unknown_;
  RefusedChanges refused_;
  std::size_t changes_ = 0;
  std::size_t links_ = 0;
  std::size_t enrichments_ = 0;
};

}  // namespace crosstally::local
