// An Emscripten library that passes the calls of page.hpp on to the page. It converts types only.
/* global addToLibrary, Module, HEAPU8, HEAPF64, Fetch, bytesAt, stringToNewUTF8 */
addToLibrary({
  $bytesAt: (start, size) => (start ? HEAPU8.subarray(start, start + size) : undefined),

  page_parse_url__deps: ['$bytesAt', '$stringToNewUTF8'],
  page_parse_url: (text, size) => {
    const json = Module.page.parseUrl(bytesAt(text, size));
    return json ? stringToNewUTF8(json) : 0;
  },
  page_ask_headers: (run, node, refresh) => Module.page.askHeaders(run, node, !!refresh),
  page_send: (request, requestSize, body, bodySize) =>
    Module.page.send(bytesAt(request, requestSize), bytesAt(body, bodySize)),
  page_can_limit_xhr: () => Module.page.canLimitXhr(),
  page_abort: (ticket) => Module.page.abort(ticket >>> 0),
  page_wake_at: (time) => Module.page.wakeAt(time),
  page_publish: (run, isFinal, body, bodySize, keys, keysSize, numbers, count) =>
    Module.page.publish(
      run,
      !!isFinal,
      bytesAt(body, bodySize),
      bytesAt(keys, keysSize),
      HEAPF64.subarray(numbers / 8, numbers / 8 + count),
    ),
  page_reject: (run, json, size) => Module.page.reject(run, bytesAt(json, size)),

  page_xhr_ended: (ticket) => Module.page.xhrEnded(ticket >>> 0),
  page_retry_after: (id) => Module.page.retryAfter(Fetch.xhrs.get(id)),
});
