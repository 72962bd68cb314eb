#pragma once

#include <memory>

#include "crosstally/local/load_options.hpp"
#include "crosstally/local/typing.hpp"

namespace crosstally::local {

// Marks a column that holds ids, which are matched as they are written.
void mark_ids(RawColumn& column, const Domain& domain, const Target& target);

// One file, or list of objects, on its way into a RawTable.
class FileLoad {
 public:
  FileLoad(Json given, LoadOptions options, const Catalog& catalog, const Target& target,
           std::function<std::string(std::string_view)> normalize);
  FileLoad(const FileLoad&) = delete;
  FileLoad& operator=(const FileLoad&) = delete;
  ~FileLoad() = default;

  // Comes before `read`. Takes `{ format, delimiter }` as they were found, with no format for a
  // list of objects.
  MaybeProblem choose_reader(std::string_view found_json);
  MaybeProblem read(std::string_view piece, std::span<const std::uint32_t> words);
  MaybeProblem finish();

  RawTable& raw() { return raw_; }
  const Dialect& dialect() const { return dialect_; }

 private:
  void prepare(RawColumn& column);
  MaybeProblem check_named(std::string_view option, const std::string& name);

  Json given_;
  LoadOptions options_;
  const Catalog& catalog_;
  const Target& target_;
  Dialect dialect_;
  RawTable raw_;
  std::unique_ptr<RowReader> reader_;
  FieldMap known_;               // by loose name
  std::vector<Field> expected_;  // by column: the field that it will most likely be read as
};

}  // namespace crosstally::local
