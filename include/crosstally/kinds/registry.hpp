#pragma once

#include <memory>

#include "crosstally/base/input.hpp"
#include "crosstally/kinds/kind.hpp"

namespace crosstally {

// A kind reads its own settings from the node's entry and files any complaint there.
using KindFactory = std::unique_ptr<NodeKind> (*)(const Input& node, const std::string& url);

struct BuiltInKind {
  std::string_view name;
  std::string_view url_setting;
  KindFactory create;
};

// The first is the default.
std::span<const BuiltInKind> built_in_kinds();

std::unique_ptr<NodeKind> create_arranger(const Input& node, const std::string& url);

// A kind written in JavaScript, or the local index.
std::unique_ptr<NodeKind> create_external(const Input& capabilities, std::string source);

}  // namespace crosstally
