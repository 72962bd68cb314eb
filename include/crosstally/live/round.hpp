#pragma once

#include <map>

#include "crosstally/job/source.hpp"
#include "crosstally/live/recovery.hpp"

namespace crosstally {

// Questions put to one node together, in as many calls as its kind needs. The answers of a round
// describe one moment of the node, so it is shared and cached whole. Its calls are aborted once
// nothing holds it. Discovery is a round without questions, and so is a guess: see guess.hpp.
struct Round {
  std::uint64_t number = 0;                                       // later rounds have higher ones
  std::shared_ptr<const Schema> schema;                           // asked with, or discovered
  std::map<std::string, QuestionResultPtr, std::less<>> results;  // by the questions' keys
  bool is_shared = false;      // other runs may join it, and the cache may keep it
  bool is_second_try = false;  // asked after answers that contradicted each other
  double deadline = 0;         // the latest of the runs that wait for it

  std::weak_ptr<Round> guess;  // whose calls it takes over where they are its own

  std::size_t open_calls = 0;
  std::size_t open_essential_calls = 0;  // those with a question that is not optional
  std::size_t sent_calls = 0;
  std::size_t added_calls = 0;  // made to find the questions that fail

  std::optional<FailedRequest> failure;           // ends the round
  std::optional<FailedRequest> optional_failure;  // of a question that had not failed before
  std::optional<double> as_of;                    // the date of its last reply

  bool is_over() const { return failure || open_calls == 0; }
  // Whether it has, or may yet have, a result that will do for each question.
  bool covers(const Questions& questions) const;
};
using RoundPtr = std::shared_ptr<Round>;

// One question of a call, and where its result goes.
struct CallItem {
  Probe probe;
  bool is_optional = false;
  QuestionResultPtr result;
  bool is_later_part = false;  // of a list that comes in several calls
};
using CallItems = std::vector<CallItem>;

std::vector<Probe> probes_of(const CallItems& items);

}  // namespace crosstally
