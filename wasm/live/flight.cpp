#include "crosstally/live/flight.hpp"

#include <cmath>

#include "crosstally/base/limits.hpp"
#include "crosstally/config/field_settings.hpp"
#include "crosstally/live/credentials.hpp"

namespace crosstally {
namespace {

constexpr std::size_t longest_get = 4'000;
constexpr double first_retry_ms = 100;

bool has_numeric_keys(const BucketList& buckets) {
  for (const Bucket bucket : buckets) {
    if (!parse_number(bucket.key)) return false;
  }
  return true;
}

}  // namespace

Flight::Flight(Airspace& airspace, SessionPtr session, SchemaPtr schema, Load load)
    : airspace_(airspace),
      node_(airspace.config.nodes[session->node]),
      session_(std::move(session)),
      schema_(std::move(schema)),
      load_(std::move(load)) {
  if (!load_.draft) draft_discovery();
}

void Flight::draft_discovery() {
  load_.draft = std::make_shared<Draft>(Draft{node_.kind->discover(route_)});
}

std::string_view Flight::body() const {
  return sequels_sent_ == 0 ? call().body : call().sequels[sequels_sent_ - 1];
}

bool Flight::is_abandoned() const {
  return std::all_of(load_.slots.begin(), load_.slots.end(),
                     [](const auto& slot) { return slot.expired(); });
}

bool Flight::is_cross_origin() const {
  return airspace_.config.has_own_transport && node_.url.origin != airspace_.config.page_origin;
}

Channel Flight::channel() const {
  if (is_reaching_) return Channel::reach;
  if (node_.can.external) return Channel::external;
  // On a redirect to another origin, browsers strip Authorization but no other header.
  const Headers& headers = session_->headers;
  const bool is_safe =
      headers.empty() || (headers.size() == 1 && fold_case(headers[0].name) == "authorization");
  if (!airspace_.config.has_own_transport || !is_safe) return Channel::fetch;
  return body().empty() ? Channel::uncached : Channel::own;
}

// Empty unless a GET would spare this request the preflight.
std::string Flight::get_url() const {
  const bool is_anonymous = session_->headers.empty() && !node_.cookies;
  if (!is_cross_origin() || !is_anonymous || !node_.allow_get || avoids_get_ ||
      state().get == NodeState::Get::refused || body().size() > longest_get) {
    return {};
  }
  std::string url = node_.kind->as_get(body());
  return url.size() <= longest_get ? url : "";
}

void Flight::take_off() {
  ticket_ = ++airspace_.last_ticket;
  retry_at_ = never;
  Outgoing request{channel(), session_->node, session_->id,
                   call().url.empty() ? node_.url.href : call().url, body()};
  std::string url = request.channel == Channel::own ? get_url() : "";
  went_by_get_ = !url.empty();
  if (went_by_get_) {
    // XHR cannot bypass the HTTP cache without a preflight, but no cache holds a new URL.
    url += concat({"&_=", format_count(airspace_.config.seed), "-", format_count(ticket_)});
    request.url = url;
    request.body = {};
  }
  if (!is_reaching_) {
    request.secrets = session_->headers.empty() ? nullptr : &session_->headers;
    request.cookies = node_.cookies;
  }
  airspace_.host.send(ticket_, request);
}

bool Flight::receive(const Incoming& incoming, double now) {
  ticket_ = 0;
  const bool has_reply = incoming.fault == Fault::none && !is_reaching_;
  MaybeFailure failure = has_reply ? land(incoming.reply, now) : diagnose(incoming);
  if (!failure && has_sequel()) {
    ++sequels_sent_;
    take_off();
    return false;
  }
  if (!failure) {
    state().backoff.reset();
    if (went_by_get_) state().get = NodeState::Get::works;
    if (avoids_get_ && state().get == NodeState::Get::untested)
      state().get = NodeState::Get::refused;
    return true;
  }
  failure->message = presentable(failure->message, session_->headers);
  if (recover(*failure, incoming, now)) return false;
  fail(std::move(*failure));
  return true;
}

MaybeFailure Flight::land(const Reply& reply, double now) {
  const std::vector<Probe>& probes = load_.draft->probes;
  if (probes.empty()) {
    auto schema = node_.kind->read_schema(route_, reply);
    if (!schema) return std::move(schema.error());
    if (auto problem = check_field_settings(node_, *schema)) return Failure(std::move(*problem));
    session_->schema = airspace_.schemas.share(std::make_shared<const Schema>(std::move(*schema)));
    session_->discovered_at = now;
    if (const SlotPtr slot = load_.slots[0].lock()) slot->schema = session_->schema;
    return {};
  }
  auto answers = node_.kind->decode(probes, *schema_, reply);
  if (!answers) return std::move(answers.error());
  for (std::size_t i = 0; i < probes.size(); ++i) {
    Answer& answer = (*answers)[i];
    if (probes[i].measure == Measure::histogram && !has_numeric_keys(answer.buckets)) {
      return Failure(
          {reason::invalid_reply, "A histogram in the reply has a key that is no number."});
    }
    if (answer.caveat)
      answer.caveat->message = presentable(answer.caveat->message, session_->headers);
  }
  if ((earlier_parts_ || has_sequel())) {
    join_part(std::move((*answers)[0]));
    if (has_sequel()) return {};
    (*answers)[0] = std::move(*earlier_parts_);
  }
  for (std::size_t i = 0; i < probes.size(); ++i) {
    if (const SlotPtr slot = load_.slots[i].lock()) slot->answer = std::move((*answers)[i]);
  }
  return {};
}

void Flight::join_part(Answer part) {
  if (!earlier_parts_) {
    earlier_parts_ = std::move(part);
    return;
  }
  for (const Bucket bucket : part.buckets) earlier_parts_->buckets.add(bucket.key, bucket.count);
  if (part.caveat) earlier_parts_->caveat = std::move(part.caveat);
}

Failure Flight::diagnose(const Incoming& incoming) const {
  const std::string& page = airspace_.config.page_origin;
  switch (incoming.fault) {
    case Fault::none: {
      Strings allowed = {"Content-Type"};
      for (const Header& header : session_->headers) allowed.push_back(header.name);
      return {
          {reason::cors, concat({"The node is up, but the browser withheld its reply. ",
                                 "Its CORS settings must allow the origin ", page,
                                 " and the headers ", join(allowed, ", "),
                                 node_.cookies ? ", with credentials" : "", ", on errors too."})}};
    }
    case Fault::no_reply: {
      // Only our own transport can test whether CORS is the cause.
      const bool may_be_cors = !is_reaching_ && !page.empty() && node_.url.origin != page;
      return {
          {reason::unreachable, concat({"The node at ", node_.url.origin,
                                        " is unreachable: check the network and "
                                        "the node's URL, and that it is running",
                                        may_be_cors ? " and allows this origin by CORS." : "."})},
          Remedy::retry};
    }
    case Fault::cut:
      return {{reason::invalid_reply, "The reply is cut off: the connection dropped."},
              Remedy::retry};
    case Fault::too_large:
      return {{reason::too_large, concat({"The reply is larger than the limit of ",
                                          format_count(limits::reply_bytes >> 20),
                                          " MiB. Ask for fewer fields, or use top."})}};
    case Fault::redirect:
      return {{reason::redirect,
               "The node redirects, and credentials do not follow a redirect. Set its URL to the "
               "final address."}};
    case Fault::thrown: break;
  }
  return {{reason::rejected, concat({"The node failed: ", incoming.reply.body})}};
}

// Sends again, now or later, if anything can still help.
bool Flight::recover(const Failure& failure, const Incoming& incoming, double now) {
  if (is_reaching_) return false;
  const bool is_silent = incoming.fault == Fault::no_reply;
  const int status = incoming.reply.status;
  const bool may_dislike_get = is_silent || (incoming.fault == Fault::none &&
                                             failure.remedy != Remedy::retry && status != 401);
  const bool is_untested = state().get == NodeState::Get::untested;
  if (went_by_get_ && ((is_untested && may_dislike_get) || status == 414 || status == 431)) {
    avoids_get_ = true;
    take_off();
    return true;
  }
  if (failure.remedy == Remedy::next_route) {
    ++route_;
    draft_discovery();
    avoids_get_ = false;
    take_off();
    return true;
  }
  if (failure.remedy != Remedy::retry) return false;

  double deadline = 0;
  for (const auto& held : load_.slots) {
    if (const SlotPtr slot = held.lock()) deadline = std::max(deadline, slot->deadline);
  }
  const double jitter = 0.5 + static_cast<double>(airspace_.random() % 1024) / 1024;
  const double pause = std::ldexp(first_retry_ms, static_cast<int>(retries_)) * jitter;
  const double next = now + incoming.retry_after_ms + pause;
  if (retries_ < node_.retries && next < deadline) {
    ++retries_;
    retry_at_ = next;
    return true;
  }
  if (incoming.retry_after_ms > 0) state().backoff.pause(failure, incoming.retry_after_ms, now);
  is_reaching_ = is_silent && is_cross_origin() && !node_.can.external;
  if (is_reaching_) take_off();
  return is_reaching_;
}

void Flight::fail(Failure failure) const {
  if (failure.remedy == Remedy::amend && schema_) {
    // Asking again in the same way would only be refused again.
    Schema own = *schema_;
    failure.amendment(own);
    if (own == *schema_) failure.remedy = Remedy::none;
  }
  if (failure.remedy == Remedy::amend && session_->schema) {
    Schema amended = *session_->schema;
    failure.amendment(amended);
    session_->schema = airspace_.schemas.share(std::make_shared<const Schema>(std::move(amended)));
  }
  for (const auto& held : load_.slots) {
    if (const SlotPtr slot = held.lock()) slot->failure = failure;
  }
}

}  // namespace crosstally
