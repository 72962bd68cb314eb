#pragma once

#include <emscripten/bind.h>

#include "crosstally/local/importer.hpp"

// What the index's module and the writer's module share of their Embind surface. The other half is
// web/local/engine.ts.
//
// Text crosses in two buffers. A call reads `size` bytes of the input, leaves its result or its
// problem as JSON in the output, and returns true for a result. An instance of a module holds one
// index or writer, so its calls are plain functions, which need a third of the glue of a class.
namespace crosstally::local::binding {

std::string_view input(std::size_t size);

bool reply(std::string json);
bool reply(const MaybeProblem& fault);
bool reply(Result<std::string> result);

// Reads the domain from the input, and replies with `{ name, permissions }`. Null if it is faulty.
Catalog* open_catalog(std::size_t size);

// Sends all later loads and events to `sink`.
void connect(Sink& sink);

}  // namespace crosstally::local::binding
