#include "core/version.hpp"

#include <charconv>

namespace cudaenv {

Version::Version(std::initializer_list<std::uint32_t> fields) {
    for (const auto field : fields) fields_.at(size_++) = field;
}

std::optional<Version> Version::parse(std::string_view text) {
    if (text.empty() || !is_digit(text.back()) || text.find_first_not_of("0123456789.") != std::string_view::npos) {
        return std::nullopt;
    }
    const Version version = leading(text);
    if (version.size_ != static_cast<std::size_t>(std::ranges::count(text, '.')) + 1) return std::nullopt;
    return version;
}

Version Version::leading(std::string_view text) {
    Version version;
    while (version.size_ < version.fields_.size()) {
        std::uint32_t field = 0;
        const auto [stop, problem] = std::from_chars(text.data(), text.data() + text.size(), field);
        if (problem != std::errc()) break;
        version.fields_.at(version.size_++) = field;
        text.remove_prefix(static_cast<std::size_t>(stop - text.data()));
        if (!text.starts_with('.')) break;
        text.remove_prefix(1);
    }
    return version;
}

Version Version::from_cuda_number(std::uint64_t number) {
    if (number < 1000) return {};
    return {static_cast<std::uint32_t>(number / 1000), static_cast<std::uint32_t>(number % 1000 / 10)};
}

Version Version::from_cudnn_number(std::uint64_t number) {
    const auto value = static_cast<std::uint32_t>(number);
    const std::uint32_t major_unit = value < 10000 ? 1000 : 10000;
    return {value / major_unit, value % major_unit / 100, value % 100};
}

Version Version::first(std::size_t count) const {
    Version shorter;
    shorter.size_ = std::min(count, size_);
    std::copy_n(fields_.begin(), shorter.size_, shorter.fields_.begin());
    return shorter;
}

std::string Version::text() const {
    std::string result;
    for (std::size_t index = 0; index < size_; ++index) {
        if (index > 0) result += '.';
        result += std::to_string(fields_.at(index));
    }
    return result;
}

Version first_known(std::initializer_list<Version> versions) {
    const auto* known = std::ranges::find_if_not(versions, &Version::empty);
    return known == versions.end() ? Version() : *known;
}

std::string list_versions(const std::vector<Version>& versions) {
    Strings texts;
    for (const auto& version : versions) add_once(texts, version.text());
    return join(texts, ", ");
}

}  // namespace cudaenv
