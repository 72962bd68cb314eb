#pragma once

#include <memory>

#include "crosstally/base/input.hpp"
#include "crosstally/kinds/kind.hpp"

namespace crosstally {

// A kind reads its own settings from the node's entry and files any complaint there.
using KindFactory = std::unique_ptr<NodeKind> (*)(const Input& node, const std::string& url);

class Job;
struct Config;

using JobFactory = std::unique_ptr<Job> (*)(const Input& request, const Config& config);

// A public call that only one kind offers, such as a request in its server's own format.
struct KindOperation {
  std::string_view name;
  JobFactory create = nullptr;
};

struct BuiltInKind {
  std::string_view name;
  std::string_view url_setting;
  KindFactory create;
  KindOperation operation;
};

// The first is the default.
std::span<const BuiltInKind> built_in_kinds();

// Null if no kind offers an operation of this name.
JobFactory find_kind_operation(std::string_view name);

std::unique_ptr<NodeKind> create_arranger(const Input& node, const std::string& url);
std::unique_ptr<NodeKind> create_opensearch(const Input& node, const std::string& url);
std::unique_ptr<NodeKind> create_couchbase(const Input& node, const std::string& url);
std::unique_ptr<NodeKind> create_appsearch(const Input& node, const std::string& url);
std::unique_ptr<NodeKind> create_guppy(const Input& node, const std::string& url);

// For a kind's address: a setting as one segment of a path, and a URL with more path.
std::string path_segment(const Input& setting);
std::string append_path(std::string_view url, std::string_view path);

// A kind written in JavaScript, or the local index.
std::unique_ptr<NodeKind> create_external(const Input& capabilities, std::string source);

}  // namespace crosstally
