// The Embind surface; web/local/engine.ts is its other half. Text crosses in two buffers: a call
// reads the input, leaves its result or its problem as JSON in the output, and says which.
#include <emscripten/bind.h>

#include "crosstally/local/answer.hpp"
#include "crosstally/local/importer.hpp"
#include "crosstally/local/opensearch_writer.hpp"

namespace crosstally::local {
namespace {

using emscripten::val;

val view_of(const std::string& bytes) {
  return val(emscripten::typed_memory_view(bytes.size(),
                                           reinterpret_cast<const std::uint8_t*>(bytes.data())));
}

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

class Engine {
 public:
  val reserve(std::size_t bytes) {
    if (input_.size() < bytes) input_.assign(bytes, '\0');
    return view_of(input_);
  }
  // For the next `read`.
  val reserve_words(std::size_t count) {
    if (words_.size() < count) words_.resize(count);
    word_count_ = count;
    return val(emscripten::typed_memory_view(count, words_.data()));
  }
  val output() const { return view_of(output_); }

  bool open_index(std::size_t size, val break_words) {
    if (!read_catalog(size)) return false;
    importer_.emplace(*catalog_, index_.emplace(*catalog_, platform_of(std::move(break_words))));
    return true;
  }
  bool open_writer(std::size_t size) {
    if (!read_catalog(size)) return false;
    importer_.emplace(*catalog_, writer_.emplace(*catalog_));
    return true;
  }

  bool begin_load(std::size_t size) { return give(importer_->begin_load(input(size))); }
  bool read(std::size_t size) {
    return give(
        importer_->read(input(size), std::span(words_).first(std::exchange(word_count_, 0))));
  }
  bool finish_load(std::size_t /*size*/) { return give(importer_->finish_load()); }
  bool abandon_load(std::size_t /*size*/) {
    importer_->abandon_load();
    return give(MaybeProblem());
  }
  bool apply(std::size_t size) {
    auto changed = importer_->apply(input(size));
    return changed ? give(std::string(*changed ? "true" : "false"))
                   : give(MaybeProblem(changed.error()));
  }

  bool fields(std::size_t /*size*/) { return give(catalog_->types_json()); }
  bool answer(std::size_t size) { return give(answer_plan(*index_, input(size))); }

  bool next_request(std::size_t /*size*/) {
    const OpenSearchWriter::Request* request = writer_->next();
    if (request == nullptr) return give(MaybeProblem());
    Json json = json_object("method", request->method);
    json["path"] = request->path;
    json["body"] = request->body;
    json["isLines"] = request->is_lines;
    return give(dump(json));
  }
  bool receive(std::size_t size, int status) { return give(writer_->receive(status, input(size))); }
  bool drop_waiting(std::size_t /*size*/) {
    writer_->drop_waiting();
    return give(MaybeProblem());
  }

 private:
  std::string_view input(std::size_t size) const { return {input_.data(), size}; }

  bool read_catalog(std::size_t size) {
    auto domain = read_domain(input(size));
    if (!domain) return give(MaybeProblem(domain.error()));
    catalog_.emplace(std::move(*domain));
    Json json = json_object("name", catalog_->domain().index);
    json["permissions"] = catalog_->domain().permissions;
    return give(dump(json));
  }

  bool give(const MaybeProblem& fault) {
    if (!fault) return give(std::string("null"));
    Json json = json_object("code", fault->code);
    json["message"] = fault->message;
    output_ = dump(json);
    return false;
  }
  bool give(std::string json) {
    output_ = std::move(json);
    return true;
  }
  bool give(Result<std::string> result) {
    return result ? give(std::move(*result)) : give(MaybeProblem(result.error()));
  }

  std::string input_;
  std::vector<std::uint32_t> words_;
  std::size_t word_count_ = 0;
  std::string output_;
  std::optional<Catalog> catalog_;
  std::optional<Index> index_;
  std::optional<OpenSearchWriter> writer_;
  std::optional<Importer> importer_;
};

// An instance of the module is one engine. Functions need a third of the glue that a class does.
[[clang::no_destroy]] Engine engine;

template <auto method, class... Given>
auto on_engine(Given... given) {
  return (engine.*method)(std::move(given)...);
}

}  // namespace

EMSCRIPTEN_BINDINGS(local) {
  using emscripten::function;
  using std::size_t;
  function("reserve", on_engine<&Engine::reserve, size_t>);
  function("reserveWords", on_engine<&Engine::reserve_words, size_t>);
  function("output", on_engine<&Engine::output>);
  function("openIndex", on_engine<&Engine::open_index, size_t, val>);
  function("openWriter", on_engine<&Engine::open_writer, size_t>);
  function("beginLoad", on_engine<&Engine::begin_load, size_t>);
  function("read", on_engine<&Engine::read, size_t>);
  function("finishLoad", on_engine<&Engine::finish_load, size_t>);
  function("abandonLoad", on_engine<&Engine::abandon_load, size_t>);
  function("apply", on_engine<&Engine::apply, size_t>);
  function("fields", on_engine<&Engine::fields, size_t>);
  function("answer", on_engine<&Engine::answer, size_t>);
  function("nextRequest", on_engine<&Engine::next_request, size_t>);
  function("receive", on_engine<&Engine::receive, size_t, int>);
  function("dropWaiting", on_engine<&Engine::drop_waiting, size_t>);
}

}  // namespace crosstally::local
