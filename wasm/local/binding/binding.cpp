// The calls that load files and apply events, in the index's module and the writer's alike.
#include "crosstally/local/binding.hpp"

#include "crosstally/local/sheet_reader.hpp"

namespace crosstally::local::binding {
namespace {

using emscripten::val;

struct State {
  std::string input;
  std::vector<std::uint32_t> words;
  std::size_t word_count = 0;
  std::string output;
  std::optional<Catalog> catalog;
  Sink* sink = nullptr;
  std::optional<Importer> importer;
};

[[clang::no_destroy]] State state;

val view_of(const std::string& bytes) {
  return val(emscripten::typed_memory_view(bytes.size(),
                                           reinterpret_cast<const std::uint8_t*>(bytes.data())));
}

val reserve(std::size_t bytes) {
  if (state.input.size() < bytes) state.input.assign(bytes, '\0');
  return view_of(state.input);
}

// For the next `read`.
val reserve_words(std::size_t count) {
  if (state.words.size() < count) state.words.resize(count);
  state.word_count = count;
  return val(emscripten::typed_memory_view(count, state.words.data()));
}

val output() { return view_of(state.output); }

bool begin_load(std::size_t size) { return reply(state.importer->begin_load(input(size))); }

bool choose_reader(std::size_t size) {
  return reply(state.importer->load().choose_reader(input(size)));
}

// With a delimiter, the input is plain lines of a sheet.
bool read(std::size_t size, char delimiter) {
  if (delimiter != 0) SheetReader::mark_rows({state.input.data(), size}, delimiter);
  const auto words = std::span(state.words).first(std::exchange(state.word_count, 0));
  return reply(state.importer->load().read(input(size), words));
}

bool finish_load(std::size_t /*size*/) { return reply(state.importer->finish_load()); }

bool abandon_load(std::size_t /*size*/) {
  state.importer->abandon_load();
  return reply(MaybeProblem());
}

bool apply(std::size_t size, std::size_t number) {
  auto changed = state.importer->apply(input(size), number);
  return changed ? reply(std::string(*changed ? "true" : "false"))
                 : reply(MaybeProblem(changed.error()));
}

// For an event that could not even be made into text. The input is the cause.
bool note_refused(std::size_t size) {
  state.sink->note_refused({.cause = std::string(input(size))});
  return reply(MaybeProblem());
}

bool list_refused(std::size_t /*size*/) { return reply(state.sink->refused().report()); }

bool forget_refused(std::size_t /*size*/) {
  state.sink->forget_refused();
  return reply(MaybeProblem());
}

}  // namespace

std::string_view input(std::size_t size) { return {state.input.data(), size}; }

bool reply(std::string json) {
  state.output = std::move(json);
  return true;
}

bool reply(const MaybeProblem& fault) {
  if (!fault) return reply(std::string("null"));
  Json json = json_object("code", fault->code);
  json["message"] = fault->message;
  state.output = dump(json);
  return false;
}

bool reply(Result<std::string> result) {
  return result ? reply(std::move(*result)) : reply(MaybeProblem(result.error()));
}

Catalog* open_catalog(std::size_t size) {
  auto domain = read_domain(input(size));
  if (!domain) {
    reply(MaybeProblem(domain.error()));
    return nullptr;
  }
  Json json = json_object("name", domain->index);
  json["permissions"] = domain->permissions;
  reply(dump(json));
  return &state.catalog.emplace(std::move(*domain));
}

void connect(Sink& sink) {
  state.sink = &sink;
  state.importer.emplace(*state.catalog, sink, [](std::string_view text) {
    return val(std::string(text)).call<std::string>("normalize");
  });
}

EMSCRIPTEN_BINDINGS(importer) {
  using emscripten::function;
  function("reserve", reserve);
  function("reserveWords", reserve_words);
  function("output", output);
  function("beginLoad", begin_load);
  function("chooseReader", choose_reader);
  function("read", read);
  function("finishLoad", finish_load);
  function("abandonLoad", abandon_load);
  function("apply", apply);
  function("noteRefused", note_refused);
  function("listRefused", list_refused);
  function("forgetRefused", forget_refused);
}

}  // namespace crosstally::local::binding
