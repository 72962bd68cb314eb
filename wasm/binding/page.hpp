#pragma once

#include <cstddef>
#include <cstdint>

// What the engine calls in JavaScript: `Page` in web/engine/bridge.ts, by way of page.js. Text
// crosses as a pointer and a size. These are plain imports, as a call through emscripten::val costs
// a microsecond.
extern "C" {
// The JSON of the URL's parts, which the caller frees, or null.
char* page_parse_url(const char* text, std::size_t size);
void page_ask_headers(std::uint32_t run, std::size_t node, bool refresh);
// `request` is the JSON of `SentRequest`.
void page_send(const char* request, std::size_t request_size, const char* body,
               std::size_t body_size);
// If not, the page carries `Channel::xhr` too, by fetch.
bool page_can_limit_xhr();
void page_abort(std::uint32_t ticket);
void page_wake_at(double time);
void page_publish(std::uint32_t run, bool is_final, const char* body, std::size_t body_size,
                  const char* keys, std::size_t keys_size, const double* numbers,
                  std::size_t count);
void page_reject(std::uint32_t run, const char* json, std::size_t size);

// For emscripten_fetch's requests.
void page_xhr_ended(std::uint32_t ticket);
double page_retry_after(unsigned fetch);
}
