#include "xhr_transport.hpp"

#include "crosstally/base/limits.hpp"
#include "page.hpp"

namespace crosstally {

void XhrTransport::send(Ticket ticket, const Outgoing& request) {
  Transfer& transfer = transfers_[ticket] = {
      .ticket = ticket, .url = std::string(request.url), .body = std::string(request.body)};
  std::vector<const char*> headers = {"Accept", "application/json"};
  if (!request.body.empty()) headers.insert(headers.end(), {"Content-Type", "application/json"});
  headers.push_back(nullptr);

  emscripten_fetch_attr_t attributes;
  emscripten_fetch_attr_init(&attributes);
  const std::string_view method = request.body.empty() ? "GET" : "POST";
  method.copy(attributes.requestMethod, method.size());
  attributes.attributes = EMSCRIPTEN_FETCH_LOAD_TO_MEMORY | EMSCRIPTEN_FETCH_REPLACE;
  attributes.requestHeaders = headers.data();
  attributes.requestData = transfer.body.data();
  attributes.requestDataSize = transfer.body.size();
  attributes.withCredentials = request.cookies;
  attributes.userData = &transfer;
  attributes.onsuccess = attributes.onerror = on_end;
  attributes.onprogress = on_progress;
  transfer.fetch = emscripten_fetch(&attributes, transfer.url.c_str());
}

void XhrTransport::on_end(emscripten_fetch_t* fetch) {
  Transfer& transfer = *static_cast<Transfer*>(fetch->userData);
  if (!std::exchange(transfer.has_ended, true)) page_xhr_ended(transfer.ticket);
}

void XhrTransport::on_progress(emscripten_fetch_t* fetch) {
  Transfer& transfer = *static_cast<Transfer*>(fetch->userData);
  transfer.has_begun |= fetch->status != 0;
  transfer.is_too_large |= std::max(fetch->totalBytes, fetch->dataOffset) > limits::reply_bytes;
  if (transfer.is_too_large) on_end(fetch);
}

std::optional<Incoming> XhrTransport::take(Ticket ticket) const {
  const auto found = transfers_.find(ticket);
  if (found == transfers_.end()) return {};
  const Transfer& transfer = found->second;
  const emscripten_fetch_t& fetch = *transfer.fetch;
  if (transfer.is_too_large || fetch.numBytes > limits::reply_bytes) {
    return Incoming{.fault = Fault::too_large};
  }
  if (fetch.status == 0)
    return Incoming{.fault = transfer.has_begun ? Fault::cut : Fault::no_reply};

  Incoming incoming{
      .reply = {fetch.status, {fetch.data, static_cast<std::size_t>(fetch.numBytes)}}};
  if (!incoming.reply.is_success()) incoming.retry_after_ms = page_retry_after(fetch.id);
  return incoming;
}

bool XhrTransport::close(Ticket ticket) {
  const auto found = transfers_.find(ticket);
  if (found == transfers_.end()) return false;
  // Closing a request in flight calls on_end at once.
  found->second.has_ended = true;
  emscripten_fetch_close(found->second.fetch);
  transfers_.erase(found);
  return true;
}

}  // namespace crosstally
