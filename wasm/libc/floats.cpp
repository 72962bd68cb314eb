// The build puts these in place of strtod and snprintf, for which the C library emulates 128-bit
// floats. That is slow, and 9 kB of a download. nlohmann_json calls both, so they cannot be
// avoided.
#include <emscripten/em_js.h>

#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

EM_JS_DEPS(floats, "$UTF8ToString");
EM_JS(double, platform_number, (const char* text), { return Number(UTF8ToString(text)); });

extern "C" {

int vsniprintf(char* text, std::size_t size, const char* format, va_list values);

// Reads only a decimal number that fills the text.
double small_strtod(const char* text, char** end) {
  const double number = platform_number(text);
  *end = const_cast<char*>(std::isnan(number) ? text : text + std::strlen(text));
  return number;
}

// Writes no floats: `format_number` does.
int small_snprintf(char* text, std::size_t size, const char* format, ...) {
  va_list values;
  va_start(values, format);
  const int length = vsniprintf(text, size, format, values);
  va_end(values);
  return length;
}
}
