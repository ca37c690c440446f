#pragma once

#include "download/download.hpp"
#include "install/pypi/places.hpp"

namespace cudaenv::pypi {

struct Wheel {
    Version version;
    std::uint64_t revision = 0;  // as in 11.8.89.post1
    Download download;
};

// The wheels in the user's places. pip gives no address before it downloads, and an old one cannot resume, so their
// pages (PEP 503) are read here. Each is fetched once.
class WheelIndex {
public:
    explicit WheelIndex(const Context& context) : context_(context), places_(users_places(context)) {}

    // The newest whose version is accepted. Where find-links has one, no index is asked.
    // `tag` is a pattern for its platform. Throws when there is none and some place could not be asked.
    std::optional<Wheel> newest(const std::string& package, const std::string& tag,
                                const std::function<bool(const Version&)>& accepts);
    // In find-links and the indexes, in no order. It throws as newest() does.
    std::vector<Version> versions(const std::string& package, const std::string& tag);
    // For an error: where it was looked for, and what is there.
    Strings describe(const std::string& package, const std::string& tag);

private:
    Strings indexes();
    const std::vector<Download>& files_at(const std::string& address);
    // Oldest first.
    std::vector<Wheel> wheels_in(const Strings& places, bool are_indexes, const std::string& package,
                                 const std::string& tag);

    const Context& context_;
    Places places_;
    std::map<std::string, std::vector<Download>> pages_;
    std::map<std::string, Error> failures_;  // by place
};

}  // namespace cudaenv::pypi
