// fmt's formatting code, compiled once: distributions ship no static fmt, and header-only use doubles the build time.
// Other files include its light header and call only fmt::format, which needs only this function.
#define FMT_HEADER_ONLY 1
#include <fmt/format.h>

namespace cudaenv {

extern std::string (*const emitted_vformat)(fmt::string_view, fmt::format_args);
std::string (*const emitted_vformat)(fmt::string_view, fmt::format_args) = &fmt::vformat;

}  // namespace cudaenv
