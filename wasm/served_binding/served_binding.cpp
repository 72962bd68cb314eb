// The calls that a served node adds to those of the index's module.
#include "crosstally/local/index_binding.hpp"
#include "crosstally/served/node.hpp"

namespace crosstally::served {
namespace {

using local::binding::input;
using local::binding::opened_index;
using local::binding::reply;

[[clang::no_destroy]] std::optional<Node> node;

bool open_node(std::size_t size) {
  auto settings = read_settings(input(size), opened_index().catalog());
  if (!settings) return reply(MaybeProblem(settings.error()));
  return reply(node.emplace(opened_index(), *settings).report());
}

bool name_fields(std::size_t size) { return reply(node->name_fields(input(size))); }
bool select_rows(std::size_t size) { return reply(node->select(input(size))); }
bool ask_node(std::size_t size) { return reply(node->answer(input(size))); }

}  // namespace

EMSCRIPTEN_BINDINGS(served) {
  using emscripten::function;
  function("openNode", open_node);
  function("nameFields", name_fields);
  function("selectRows", select_rows);
  function("askNode", ask_node);
}

}  // namespace crosstally::served
