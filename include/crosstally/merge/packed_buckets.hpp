#pragma once

#include <memory>
#include <vector>

#include "crosstally/reply/bucket_list.hpp"

namespace crosstally {

// Bucket lists as they cross to JavaScript: one text block and one array of numbers. A call for
// each bucket would cost more than the merge.
class PackedBuckets {
 public:
  // Makes room for this many more buckets, whose keys take this many bytes.
  void reserve(std::size_t buckets, std::size_t key_bytes);

  // Writes where the key ends in the text, in UTF-16 units, and the count. There must be room for
  // it, and the key must be followed by BucketList::padding readable bytes.
  void add(const Bucket& bucket);
  void add_number(double number) { numbers_.push_back(number); }

  std::string_view text() const { return {text_.get(), used_}; }
  // The length of the text in JavaScript.
  std::size_t characters() const { return units_; }
  const std::vector<double>& numbers() const { return numbers_; }

 private:
  std::unique_ptr<char[]> text_;
  std::size_t room_ = 0;
  std::size_t used_ = 0;
  std::size_t units_ = 0;
  std::vector<double> numbers_;
};

}  // namespace crosstally
