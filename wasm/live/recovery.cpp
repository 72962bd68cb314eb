#include "crosstally/live/recovery.hpp"

#include <array>

namespace crosstally {
namespace {

bool may_pass(const FailedRequest& failed) { return failed.failure.remedy == Remedy::retry; }
bool is_silent(const FailedRequest& failed) { return failed.is_silent; }

bool may_dislike_get(const FailedRequest& failed) {
  return failed.is_silent || (failed.status != 0 && failed.status != 401 && !may_pass(failed));
}

bool has_other_route(const FailedRequest& failed) {
  return failed.failure.remedy == Remedy::next_route;
}

bool may_be_one_question(const FailedRequest& failed) {
  const std::string_view code = failed.failure.code;
  const bool is_too_much = failed.status == 400 || failed.status == 413 || failed.status == 500;
  return failed.failure.remedy == Remedy::none &&
         (code == reason::rejected || code == reason::too_large || code == reason::unsupported ||
          code == reason::invalid_reply || (code == reason::http && is_too_much));
}

bool wants_token(const FailedRequest& failed) {
  return failed.failure.code == reason::unauthorized;
}

bool corrects_schema(const FailedRequest& failed) { return failed.failure.remedy == Remedy::amend; }

// The node may have dropped or retyped a field since we last looked.
bool may_have_new_fields(const FailedRequest& failed) {
  return failed.failure.code == reason::rejected;
}

struct Rule {
  bool (*applies)(const FailedRequest&);
  Recovery step;
};

constexpr auto rules = std::to_array<Rule>({
    {may_dislike_get, Recovery::use_post},
    {has_other_route, Recovery::next_route},
    {may_pass, Recovery::retry},
    {is_silent, Recovery::test_reach},
    {may_be_one_question, Recovery::isolate},
    {wants_token, Recovery::refresh_headers},
    {corrects_schema, Recovery::plan_again},
    {may_have_new_fields, Recovery::discover_again},
});

}  // namespace

std::vector<Recovery> recoveries_for(const FailedRequest& failed) {
  std::vector<Recovery> steps;
  for (const Rule& rule : rules) {
    if (rule.applies(failed)) steps.push_back(rule.step);
  }
  return steps;
}

}  // namespace crosstally
