// The calls that only the index's module has.
#include "crosstally/local/index_binding.hpp"

#include <emscripten/emscripten.h>

#include "crosstally/local/plan_run.hpp"

namespace crosstally::local::binding {
namespace {

using emscripten::val;

[[clang::no_destroy]] std::optional<Index> index;
[[clang::no_destroy]] std::optional<PlanRun> run;
[[clang::no_destroy]] RecentAnswers recent_answers;

// `break_words` gives a list of [word, start, end].
WordBreaker::Platform platform_of(val break_words) {
  return [break_words = std::move(break_words)](std::string_view text) {
    const val found = break_words(std::string(text));
    std::vector<Word> words(found["length"].as<std::size_t>());
    for (std::size_t i = 0; i < words.size(); ++i) {
      const val word = found[i];
      words[i] = {word[0].as<std::string>(), word[1].as<std::uint32_t>(),
                  word[2].as<std::uint32_t>()};
    }
    return words;
  };
}

bool open_index(std::size_t size, val break_words) {
  const Catalog* catalog = open_catalog(size);
  if (catalog != nullptr) connect(index.emplace(*catalog, platform_of(std::move(break_words))));
  return catalog != nullptr;
}

bool fields(std::size_t /*size*/) { return reply(index->catalog().discovery_json()); }

bool answer(std::size_t size) { return reply(answer_plan(*index, input(size))); }

bool begin_answer(std::size_t size) {
  run.emplace(*index, std::string(input(size)), recent_answers);
  return true;
}

// The output stays empty until the answers are whole.
bool resume_answer(std::size_t /*size*/, double turn_ms) {
  const double end = emscripten_get_now() + turn_ms;
  auto answers = run->resume([end] { return emscripten_get_now() >= end; });
  if (!answers || !answers->empty()) run.reset();
  return reply(std::move(answers));
}

}  // namespace

Index& opened_index() { return *index; }

EMSCRIPTEN_BINDINGS(index) {
  using emscripten::function;
  function("openIndex", open_index);
  function("fields", fields);
  function("answer", answer);
  function("beginAnswer", begin_answer);
  function("resumeAnswer", resume_answer);
}

}  // namespace crosstally::local::binding
