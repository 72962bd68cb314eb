#include "crosstally/kinds/hit_reading.hpp"

#include "crosstally/kinds/replies.hpp"

namespace crosstally {
namespace {

std::string unescape_html(std::string_view html) {
  std::string text = replace_all(replace_all(html, "&lt;", "<"), "&gt;", ">");
  return replace_all(replace_all(replace_all(text, "&#34;", "\""), "&#39;", "'"), "&amp;", "&");
}

struct PathFinder {
  const Strings& wrappers;
  Json path = Json::array();
  Json paths = Json::object();

  void visit(Value value, const std::string& name, bool is_in_list, bool is_in_listed_object) {
    if (!value.is_array() && !value.is_object()) {
      if (value && is_in_listed_object) paths[canonical_name(name)].push_back(path);
      return;
    }
    std::size_t position = 0;
    for (const Value part : value) {
      if (value.is_array()) {
        path.push_back(position++);
        visit(part, name, true, is_in_listed_object);
      } else if (is_among(part.name(), wrappers)) {
        visit(part, name, is_in_list, is_in_listed_object);
        continue;
      } else {
        path.push_back(part.name());
        visit(part, concat({name, name.empty() ? "" : ".", part.name()}), is_in_list, is_in_list);
      }
      path.get_ref<Json::array_t&>().pop_back();
    }
  }
};

}  // namespace

MaybeFailure keep_reply(const Reply& reply, Hits& hits) {
  hits.body = reply.body;
  auto document = read_json({reply.status, hits.body});
  if (!document) return std::move(document.error());
  hits.document = std::move(*document);
  return {};
}

MaybeFailure take_rows(Value list, std::string_view holder, std::string_view id,
                       std::string_view sort, Hits& hits) {
  if (list && !list.is_array()) return wrong_shape("a list of hits");
  for (const Value row : list) {
    if (!(holder.empty() ? row : row[holder])[id].is_string() || !row[sort].is_array()) {
      return wrong_shape(concat({"the ", id, " or ", sort, " of a hit"}));
    }
    hits.rows.push_back(row);
  }
  return {};
}

void flatten(Value value, const std::string& name, bool is_in_list, Json& fields) {
  if (value.is_array()) {
    for (const Value item : value) flatten(item, name, true, fields);
  } else if (value.is_object()) {
    for (const Value member : value) {
      const std::string inner = concat({name, name.empty() ? "" : ".", member.name()});
      flatten(member, inner, is_in_list, fields);
    }
  } else if (value) {
    Json& held = fields[has(name, "__") ? canonical_name(name) : name];
    if (held.is_null() && !is_in_list) {
      held = to_json(value);
      return;
    }
    if (held.is_primitive() && !held.is_null()) held = Json::array({std::move(held)});
    held.push_back(to_json(value));
  }
}

Json find_paths(Value record, const Strings& wrappers) {
  PathFinder finder{wrappers};
  finder.visit(record, "", false, false);
  return std::move(finder.paths);
}

Json lucene_sort_value(Value value, const SortKey& key) {
  const Field& field = key.field;
  if (field.type == FieldType::boolean) {
    return value.text() == "1" ? Json("true") : value.text() == "0" ? Json("false") : Json();
  }
  if (!field.is_numeric()) return value.is_string() ? Json(value.text()) : Json();
  if (value.type() != TokenType::number) return {};
  Json number = to_json(value);
  // The extreme that stands for no value lies at the far end of the order.
  const bool is_narrow = field.is_integral() && field.storage != Storage::int64;
  const bool is_extreme = key.descending
                              ? number == INT64_MIN || (is_narrow && number == INT32_MIN)
                              : number == INT64_MAX || (is_narrow && number == INT32_MAX);
  return is_extreme ? Json() : number;
}

Json read_highlight(std::string_view fragment, std::string_view open, std::string_view close,
                    bool is_html) {
  std::string text;
  std::size_t units = 0;
  // Moves on past the marker, and says where that is in UTF-16 units.
  const auto take_until = [&](std::string_view marker) {
    const std::string_view part = fragment.substr(0, fragment.find(marker));
    fragment.remove_prefix(std::min(fragment.size(), part.size() + marker.size()));
    for (const char c : is_html ? unescape_html(part) : std::string(part)) {
      text += c;
      if (!is_continuation(c)) units += static_cast<unsigned char>(c) >= 0xF0 ? 2 : 1;
    }
    return units;
  };
  Json ranges = Json::array();
  while (!fragment.empty()) {
    const std::size_t start = take_until(open);
    if (take_until(close) > start) ranges.push_back(Json::array({start, units}));
  }
  Json highlight = json_object("text", text);
  highlight["ranges"] = std::move(ranges);
  return highlight;
}

}  // namespace crosstally
