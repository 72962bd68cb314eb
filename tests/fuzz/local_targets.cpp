// Files and events go into a local index, and every field is then counted, sorted and searched.
#include "crosstally/local/opensearch_writer.hpp"
#include "crosstally/local/plan_run.hpp"
#include "crosstally/local/sheet_reader.hpp"
#include "fuzz.hpp"

namespace crosstally::fuzz {
namespace {

// The page decodes a file before the engine sees it.
std::string well_formed(const std::string& bytes) { return Json::parse(dump(bytes)); }

std::string examine(LocalIndex& records) {
  std::string found = records.catalog.discovery_json();
  const Json fields = Json::parse(found)["fields"];
  const auto ask = [&](Json probe) {
    probe["filter"]["op"] = "and";
    auto answer = records.answer(Json::array({probe}));
    found += answer ? *answer : answer.error().message;
  };
  for (const auto& [name, type] : fields.items()) {
    if (type != "text") ask({{"measure", "terms"}, {"field", name}});
    if (type == "number") ask({{"measure", "stats"}, {"field", name}});
    if (type == "number") ask({{"measure", "histogram"}, {"field", name}, {"interval", 10}});
    if (type == "date") ask({{"measure", "histogram"}, {"field", name}, {"calendar", "month"}});
    Json hits = {{"measure", "hits"}, {"limit", 3}, {"highlight", true}};
    hits["fields"].push_back(name);
    hits["sort"].push_back(json_object("field", name));
    if (type == "text") hits["text"].push_back({{"match", "prefix"}, {"text", "l"}});
    ask(std::move(hits));
  }
  return found;
}

}  // namespace

Result<std::string> LocalIndex::load(std::string_view options, std::string_view text,
                                     std::size_t piece_size) {
  if (MaybeProblem fault = importer.begin_load(options)) return *fault;
  if (MaybeProblem fault = importer.load().choose_reader(options)) return *fault;
  for (std::size_t at = 0; at < text.size();) {
    // A piece of a sheet ends with a row.
    const std::size_t row_end = text.find(local::SheetReader::row_end, at);
    const std::size_t end =
        row_end < text.size() && piece_size < text.size() ? row_end + 1 : at + piece_size;
    if (MaybeProblem fault = importer.load().read(text.substr(at, end - at), {})) return *fault;
    at = end;
  }
  return importer.finish_load();
}

Result<std::string> LocalIndex::answer(const Json& probes) {
  auto answers = local::answer_plan(index, testing::plan_text_of(probes));
  require(!answers || Json::accept(*answers), "the index answers in JSON");
  return answers;
}

// A domain, the options of `load`, then the file. A sheet has | between its cells.
void fuzz_file(Lines lines) {
  auto domain = local::read_domain(lines[0]);
  const Json options = lines.size() > 2 ? json_or_null(lines[1]) : Json();
  if (!domain || !options.contains("format")) return;
  const bool is_sheet = options["format"] == "csv";
  if (!is_sheet && options["format"] != "json") return;
  std::string text = well_formed(join({lines.begin() + 2, lines.end()}, "\n") + '\n');
  if (is_sheet) {
    std::ranges::replace(text, '|', local::SheetReader::cell_end);
    std::ranges::replace(text, '\n', local::SheetReader::row_end);
  }

  LocalIndex whole(*domain);
  auto report = whole.load(lines[1], text, text.size());
  const std::string found = examine(whole);
  show(report ? *report + found : report.error().message);
  if (!report) require(whole.index.rows() == 0, "a faulty file changes nothing");
  LocalIndex pieces(*domain);
  const bool is_loaded = static_cast<bool>(pieces.load(lines[1], text, 7));
  require(is_loaded == static_cast<bool>(report) && examine(pieces) == found,
          "a file reads the same in pieces");
}

// A domain, then events.
void fuzz_events(Lines lines) {
  auto domain = local::read_domain(lines[0]);
  if (!domain) return show(domain.error().message);
  LocalIndex records(std::move(*domain));
  for (const std::string& event : lines.subspan(1)) {
    if (auto outcome = records.importer.apply(event); !outcome) {
      show(outcome.error().message);
      require(outcome.error().code != local::unordered || !records.index.refused().empty(),
              "a change of unknown order leaves the index marked");
      continue;
    }
    auto again = records.importer.apply(event);
    require(!again || !*again, "a repeated event changes nothing");
  }
  require(Json::accept(records.index.refused().report()), "refusals are listed in JSON");
  show(examine(records));
}

// A domain, an event, then what OpenSearch answers to the writer's requests, in turn.
void fuzz_writer(Lines lines) {
  auto domain = local::read_domain(lines[0]);
  if (!domain || lines.size() < 3) return;
  local::Catalog catalog(std::move(*domain));
  local::OpenSearchWriter writer(catalog);
  local::Importer importer(catalog, writer);
  std::size_t turn = 0;
  const auto drain = [&] {
    for (const auto* request = writer.next(); request && turn < 60; request = writer.next()) {
      show(request->path);
      if (const MaybeProblem fault = writer.receive(200, lines[2 + turn++ % (lines.size() - 2)])) {
        return show(fault->message);
      }
    }
  };
  drain();
  std::ignore = importer.apply(lines[1]);
  drain();
}

}  // namespace crosstally::fuzz
