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
// A null `url` or `body` is as last time.
void page_send(std::uint32_t ticket, int channel, std::size_t node, std::uint32_t session,
               const char* url, std::size_t url_size, const char* body, std::size_t body_size,
               const char* secrets, std::size_t secrets_size, bool cookies);
// If not, the page carries `Channel::own` too.
bool page_can_limit_xhr();
void page_abort(std::uint32_t ticket);
void page_wake_at(double time);
void page_publish(std::uint32_t run, bool is_final, const char* body, std::size_t body_size,
                  const char* keys, std::size_t keys_size, const double* numbers,
                  std::size_t count);
void page_reject(std::uint32_t run, const char* json, std::size_t size);

// Of emscripten_fetch's requests, whose API tells neither of the last two.
void page_landed(std::uint32_t ticket);
bool page_left_origin(unsigned fetch, const char* url, std::size_t size);
double page_retry_after(unsigned fetch);
}
