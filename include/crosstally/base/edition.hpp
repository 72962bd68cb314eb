#pragma once

namespace crosstally {

// The engine is linked twice, so that a page that only counts on Arranger and external nodes does
// not download the other kinds or the paging of hits. The linker drops what this rules out.
extern const bool is_full_edition;

}  // namespace crosstally
