// libFuzzer's entry points. CROSSTALLY_FUZZ_TARGET chooses the target; scripts/fuzz.mjs sets it.
#include <cstdio>
#include <cstdlib>

#include "crosstally/json/parse.hpp"
#include "fuzz.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace crosstally::fuzz {
namespace {

Strings lines_of(const std::uint8_t* data, std::size_t size) {
  Strings lines;
  for (std::string_view rest(reinterpret_cast<const char*>(data), size); !rest.empty();) {
    const std::size_t end = std::min(rest.find('\n'), rest.size());
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return lines;
}

void run_target(std::string_view target, Lines lines) {
  if (target == "cursor") return fuzz_cursor(lines);
  if (target == "request") return fuzz_request(lines);
  if (target == "config") return fuzz_config(lines);
  if (target == "file") return fuzz_file(lines);
  if (target == "events") return fuzz_events(lines);
  if (target == "writer") return fuzz_writer(lines);
  fuzz_replies(target, lines);
}

}  // namespace

void require(bool holds, std::string_view promise) {
  if (holds) return;
  std::fprintf(stderr, "Broken promise: %s\n", std::string(promise).c_str());
  std::abort();
}

void show(std::string_view outcome) {
  static const bool is_wanted = std::getenv("CROSSTALLY_FUZZ_SHOW") != nullptr;
  if (is_wanted) std::puts(std::string(outcome).c_str());
}

Json json_or_null(std::string_view line) {
  auto json = parse_json(line, {}, {});
  return json ? std::move(*json) : Json();
}

}  // namespace crosstally::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace crosstally::fuzz;
  static const char* const target = std::getenv("CROSSTALLY_FUZZ_TARGET");
  require(target != nullptr, "CROSSTALLY_FUZZ_TARGET names a target");
  const crosstally::Strings lines = lines_of(data, size);
  if (!lines.empty()) run_target(target, lines);
  return 0;
}

// Changed bytes seldom get past a JSON parser, so three changes in four are made to the values.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  using namespace crosstally::fuzz;
  crosstally::Strings lines = lines_of(data, size);
  if (seed % 4 == 0 || !mutate_json(lines, seed)) return LLVMFuzzerMutate(data, size, room);
  const std::string text = crosstally::join(lines, "\n");
  if (text.size() > room) return LLVMFuzzerMutate(data, size, room);
  std::ranges::copy(text, data);
  return text.size();
}
