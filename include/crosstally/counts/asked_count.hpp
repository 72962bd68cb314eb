#pragma once

#include "crosstally/counts/causes.hpp"
#include "crosstally/reply/bounds.hpp"

namespace crosstally {

// A count that one node has been asked for: one question's, or a weighted sum of several.
class AskedCount {
 public:
  struct Term {
    const Question* question;
    int weight = 1;
  };

  AskedCount(const NodeConfig& node, std::vector<Term> terms)
      : node_(&node), terms_(std::move(terms)) {}

  // Without an upper bound until it is answered.
  Bounds bounds() const;
  // A difference between this and other counts, no narrower than the node would have shown it.
  Bounds conceal(Bounds count) const;
  bool is_waiting() const;
  // Whether the answers add up to less than nothing.
  bool is_contradicted() const;
  // Adds why it is not exact, if it is not.
  void explain(Causes& causes) const;
  std::size_t questions() const { return terms_.size(); }

 private:
  // Of the terms whose weights have this sign, without it.
  Bounds sum(int sign) const;

  const NodeConfig* node_;
  std::vector<Term> terms_;
};

}  // namespace crosstally
