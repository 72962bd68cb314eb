#pragma once

#include <map>

#include "crosstally/job/source.hpp"

namespace crosstally {

// Why a number may not be exact, besides the reasons in a node's status.
namespace cause {
inline constexpr std::string_view pending = "pending";
inline constexpr std::string_view inconsistent = "inconsistent";
inline constexpr std::string_view cut_list = "cut_list";
inline constexpr std::string_view unindexed = "unindexed";
inline constexpr std::string_view overlap = "overlap";
inline constexpr std::string_view unlisted_numbers = "unlisted_numbers";
inline constexpr std::string_view too_many_values = "too_many_values";
inline constexpr std::string_view codes_in_lists = "codes_in_lists";
inline constexpr std::string_view repeated_values = "repeated_values";
inline constexpr std::string_view withheld = "withheld";
inline constexpr std::string_view uncertain_entities = "uncertain_entities";
inline constexpr std::string_view masked = "masked";
}  // namespace cause

// What keeps some numbers from being exact, by node.
class Causes {
 public:
  void add(std::string_view code, const NodeConfig& node) { causes_.try_emplace({&node, code}); }
  void add(const Causes& others) { causes_.insert(others.causes_.begin(), others.causes_.end()); }
  // Adds why the question has no answer, or one that may be too low. Nothing if it is exact.
  void add_doubt(const Question& question, const NodeConfig& node);

  bool has_none_but(std::string_view code) const {
    return std::ranges::all_of(causes_,
                               [&](const auto& each) { return each.first.second == code; });
  }
  bool empty() const { return causes_.empty(); }
  // The node's own account of a question that it could not answer, if there was one.
  const Problem* failure_of(const NodeConfig& node) const;

  // Sets `exact` and, where that is false, `causes`.
  void write(Json& object) const;

 private:
  std::map<std::pair<const NodeConfig*, std::string_view>, const Problem*> causes_;
};

}  // namespace crosstally
