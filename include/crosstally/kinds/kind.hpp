#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "crosstally/network/schema.hpp"
#include "crosstally/plan/probe.hpp"

namespace crosstally {

// What a kind can answer beyond counting the records that match a filter.
struct Capabilities {
  bool terms = false;            // lists the values of keywords and booleans
  bool numeric_terms = false;    // and of numbers and dates
  bool numbers = false;          // stats, and histograms of a fixed interval
  bool percentiles = false;      // takes a stats probe's `percents`
  bool calendar = false;         // histograms by day, month and year
  bool whole_text = false;       // filters and lists the whole values of text fields too
  bool pivots = false;           // takes `same_child` on fields that are not known to be nested
  bool entities = false;         // counts entities: a count probe with `entity_id`,
  bool entity_terms = false;     // and a terms probe with it
  bool loose_terms = false;      // takes `Op::loose_terms`,
  bool other_than = false;       // and `Op::other_than`
  bool record_ids = false;       // takes `Op::terms` on `record_id_field`, which is in no schema
  bool globs = true;             // takes `Op::glob`, which shortens a search among values
  bool reads_masking = false;    // applies the node's `masking` setting itself
  bool external = false;         // lives outside the module: calls go to the host, not to a URL
  bool checks_declared = false;  // discovers its fields even if the configuration declares them

  bool text = false;             // takes `Op::text`,
  bool own_text_fields = false;  // and chooses the fields itself: leaves name none
  bool hits = false;
  bool nested_hits = false;  // gives nested records as readily as other fields
  bool scores = false;       // sorts hits by relevance
  bool seek = false;         // resumes after a hit's mark,
  bool reverse = false;      // and in the reverse order too
  bool offset = true;        // skips a number of hits
  std::size_t page_limit = 10'000;
};

// One request to a node.
struct Call {
  std::string url;                  // empty for the node's own
  std::string body;                 // JSON, sent by POST; without one the call is a GET
  std::vector<std::size_t> probes;  // those that it answers, by position in the plan
  // The searches that it makes the node run at once. The engine bounds their sum on each node.
  std::size_t searches = 1;
};

// The node's HTTP reply. The body lives only as long as the decoding.
struct Reply {
  int status = 0;
  std::string_view body;

  bool is_success() const { return status >= 200 && status < 300; }
};

enum class Remedy : std::uint8_t {
  none,
  retry,       // the fault may pass
  next_route,  // discovery has another way
  amend,       // the node's refusal shows how to ask: apply `amendment` and plan again
};

struct Failure : Problem {
  Failure(Problem problem, Remedy cure = Remedy::none)
      : Problem(std::move(problem)), remedy(cure) {}

  Remedy remedy;
  std::function<void(Schema&)> amendment;
};

using MaybeFailure = Maybe<Failure>;

template <class Value>
using Decoded = Result<Value, Failure>;

// Records that a node serves, as discovery names them.
struct Holding {
  std::string store;   // one index, named alike by every node that reads it
  std::string subset;  // empty for all of its records
};

// The protocol of one node. It holds the node's address and no other state.
class NodeKind {
 public:
  NodeKind() = default;
  NodeKind(const NodeKind&) = delete;
  NodeKind& operator=(const NodeKind&) = delete;
  virtual ~NodeKind() = default;

  virtual Capabilities capabilities() const = 0;

  // Names the records served. Two nodes with one source would count them twice.
  virtual std::string source() const = 0;

  // Routes count from 0, and go on while `read_schema` answers with `next_route`.
  virtual Call discover(int route) const = 0;
  virtual Decoded<Schema> read_schema(int route, const Reply& reply) const = 0;

  // A second GET, sent beside the route's own, for what that one does not tell. Empty if none.
  virtual std::string detail_url(int /*route*/) const { return {}; }
  // Follows a `read_schema` that succeeded. The status is 0 if no reply could be read.
  virtual MaybeFailure read_detail(int /*route*/, const Reply& /*reply*/,
                                   Schema& /*schema*/) const {
    return {};
  }

  // Two nodes that hold the same records would count them twice, so a call to both is refused.
  virtual std::vector<Holding> holdings(const Schema& /*schema*/) const { return {}; }

  // Adds what the kind knows to fields that the configuration declares.
  virtual void adjust_declared(Schema& /*schema*/) const {}

  // Every probe must be in a call. A list of values may be in several, each for a part of the
  // values: the first call's answer then gets the buckets of the others. What the kind cannot
  // express is `unsupported`.
  // A probe of entities may be split by their ids, and its counts then add up.
  virtual Result<std::vector<Call>> encode(std::span<const Probe> probes,
                                           const Schema& schema) const = 0;

  // As `encode`, for calls that go beside discovery. They are written once for a guessed schema,
  // which has only the fields that the request names, and once for the real one. A call that comes
  // out the same is kept, so it should hang on the schema as little as it can. None by default.
  virtual Result<std::vector<Call>> encode_guess(std::span<const Probe> /*probes*/,
                                                 const Schema& /*schema*/) const {
    return std::vector<Call>();
  }

  // One answer for each of the call's probes, which are given in the call's order.
  virtual Decoded<std::vector<Answer>> decode(std::span<const Probe> probes, const Schema& schema,
                                              const Reply& reply) const = 0;

  // The URL of a GET that does what a POST of this body does, if the kind has one. It spares an
  // anonymous request the CORS preflight.
  virtual std::string as_get(std::string_view /*body*/) const { return {}; }
};

}  // namespace crosstally
