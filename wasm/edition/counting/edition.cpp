#include "crosstally/base/edition.hpp"

const bool crosstally::is_full_edition = false;
