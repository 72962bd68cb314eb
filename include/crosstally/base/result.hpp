#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace crosstally {

// Stable codes. The caller's mistakes reject a promise; a node's failures land in its status.
namespace reason {
inline constexpr std::string_view invalid_config = "invalid_config";
inline constexpr std::string_view invalid_request = "invalid_request";
inline constexpr std::string_view invalid_headers = "invalid_headers";
inline constexpr std::string_view unknown_field = "unknown_field";
inline constexpr std::string_view no_fields = "no_fields";

inline constexpr std::string_view timeout = "timeout";
inline constexpr std::string_view unreachable = "unreachable";
inline constexpr std::string_view cors = "cors";
inline constexpr std::string_view mixed_content = "mixed_content";
inline constexpr std::string_view insecure = "insecure";
inline constexpr std::string_view redirect = "redirect";
inline constexpr std::string_view credentials = "credentials";
inline constexpr std::string_view unauthorized = "unauthorized";
inline constexpr std::string_view forbidden = "forbidden";
inline constexpr std::string_view http = "http";
inline constexpr std::string_view wrong_document_type = "wrong_document_type";
inline constexpr std::string_view rejected = "rejected";
inline constexpr std::string_view invalid_reply = "invalid_reply";
inline constexpr std::string_view too_large = "too_large";
inline constexpr std::string_view unsupported = "unsupported";
inline constexpr std::string_view partial = "partial";
inline constexpr std::string_view backed_off = "backed_off";
inline constexpr std::string_view excluded = "excluded";
inline constexpr std::string_view permissions = "permissions";
}  // namespace reason

struct Problem {
  std::string_view code;
  std::string message;
};

// What a step that yields nothing returns: empty when it went well. Ignoring it is a warning.
template <class Error>
struct [[nodiscard]] Maybe : std::optional<Error> {
  using std::optional<Error>::optional;
};
using MaybeProblem = Maybe<Problem>;

template <class Value, class Error = Problem>
class [[nodiscard]] Result {
 public:
  Result(Value value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(Error error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  Value& operator*() { return *std::get_if<0>(&state_); }
  Value* operator->() { return std::get_if<0>(&state_); }
  Error& error() { return *std::get_if<1>(&state_); }

 private:
  std::variant<Value, Error> state_;
};

}  // namespace crosstally
