#include "crosstally/local/list_places.hpp"

#include "crosstally/local/dictionary.hpp"

namespace crosstally::local {
namespace {

// Follows the steps of each value.
constexpr ListStep last_step;

void append(const ListStep& step, std::string& places) {
  places.append(reinterpret_cast<const char*>(&step), sizeof step);
}

}  // namespace

void add_place(std::span<const ListStep> steps, std::string& places) {
  for (const ListStep& step : steps) append(step, places);
  append(last_step, places);
}

void write_paths(std::string_view places, std::string_view field, JsonText& out) {
  out.open('[');
  while (!places.empty()) {
    out.open('[');
    std::size_t start = 0;
    std::uint32_t written = 0;
    for (bool is_last = false; !is_last; places.remove_prefix(sizeof(ListStep))) {
      const auto step = load_bytes<ListStep>(places.data());
      is_last = step.names == last_step.names;
      for (; start <= field.size() && (is_last || written < step.names); ++written) {
        const std::size_t end = std::min(field.find('.', start), field.size());
        out.string(field.substr(start, end - start));
        start = end + 1;
      }
      if (!is_last) out.count(step.items - 1);
    }
    out.close(']');
  }
  out.close(']');
}

}  // namespace crosstally::local
