#include "install/pypi/wheel_index.hpp"

#include "core/lock_file.hpp"
#include "download/address.hpp"
#include "download/transfer.hpp"
#include "platform/files.hpp"
#include "project/requirement.hpp"

namespace cudaenv::pypi {
namespace {

std::string link_in_tag(std::string_view tag) {
    const std::string_view value = trim(after(after(tag, "href"), "="));
    const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
    return replace_all(is_quoted ? before(value.substr(1), value.substr(0, 1)) : before(before(value, " "), ">"),
                       "&amp;", "&");
}

std::vector<Download> files_on_page(const std::string& asked, const Page& page) {
    std::vector<Download> files;
    for (auto rest = after(page.text, "<a "); !rest.empty(); rest = after(rest, "<a ")) {
        const std::string_view tag = before(before(rest, "</a"), "<a ");
        const std::string link = link_in_tag(tag);
        const std::string address = with_login_of(asked, resolve_link(page.address, before(link, "#")));
        // A server must not name a file of this machine.
        if (contains(tag, "data-yanked") || (!is_web(address) && !local_path(asked))) continue;
        const Checksum checksum{std::string(before(after(link, "#"), "=")), lower(after(after(link, "#"), "="))};
        files.push_back({.url = address,
                         .checksum = is_checksum(checksum.kind, checksum.hex) ? checksum : Checksum(),
                         .is_from_index = true});
    }
    return files;
}

std::vector<Download> read_files(const Context& context, const std::string& address) {
    const auto folder = local_path(address);
    if (!folder || is_file(*folder)) {
        const auto page = fetch_page(context, address);
        return page ? files_on_page(address, *page) : std::vector<Download>();
    }
    if (is_file(*folder / "index.html")) return read_files(context, address_of_file(*folder / "index.html"));
    std::vector<Download> files;
    for (const auto& file : find_paths(*folder, "*.whl"))
        files.push_back({.url = address_of_file(file), .is_from_index = true});
    return files;
}

// Its name is PACKAGE-VERSION-PYTHON-ABI-PLATFORM.whl. A pre-release is none.
std::optional<Wheel> as_wheel(const Download& file, const std::string& package, const std::string& tag) {
    const std::string name = file.file_name();
    const Strings fields = split(name, '-');
    if (fields.size() < 5 || name.find_first_of("/\\:") != std::string::npos || normal_name(fields[0]) != package ||
        !matches_pattern(tag + ".whl", fields.back()))
        return std::nullopt;
    const auto version = Version::parse(before(fields[1], ".post"));
    if (!version) return std::nullopt;
    return Wheel{*version, parse_number(after(fields[1], ".post")).value_or(0), file};
}

}  // namespace

Strings WheelIndex::indexes() {
    if (places_.no_index) return {};
    if (places_.index.empty()) places_.index = default_index(context_);
    Strings all{places_.index};
    for (const auto& extra : places_.extra_indexes) add_once(all, extra);
    return all;
}

const std::vector<Download>& WheelIndex::files_at(const std::string& address) {
    if (!pages_.contains(address)) pages_.emplace(address, read_files(context_, address));
    return pages_.at(address);
}

std::vector<Wheel> WheelIndex::wheels_in(const Strings& places, bool are_indexes, const std::string& package,
                                         const std::string& tag) {
    std::vector<Wheel> wheels;
    for (const auto& place : places) {
        if (failures_.contains(place)) continue;
        const std::string page = fmt::format("{}{}{}/", place, place.ends_with('/') ? "" : "/", package);
        try {
            for (const auto& file : files_at(are_indexes ? page : place)) {
                if (auto wheel = as_wheel(file, package, tag)) wheels.push_back(std::move(*wheel));
            }
        } catch (const Error& error) {
            throw_if_interrupted();
            failures_.emplace(place, error);
        }
    }
    // Of equal ones, that of the first place comes last.
    std::ranges::reverse(wheels);
    std::ranges::stable_sort(wheels, {}, [](const Wheel& wheel) { return std::pair(wheel.version, wheel.revision); });
    return wheels;
}

std::optional<Wheel> WheelIndex::newest(const std::string& package, const std::string& tag,
                                        const std::function<bool(const Version&)>& accepts) {
    for (const bool are_indexes : {false, true}) {
        auto wheels = wheels_in(are_indexes ? indexes() : places_.find_links, are_indexes, package, tag);
        std::erase_if(wheels, [&](const Wheel& wheel) { return !accepts(wheel.version); });
        if (!wheels.empty()) return wheels.back();
    }
    // As with pip, an extra index that is down stops nothing.
    if (const auto failure = failures_.find(places_.index); failure != failures_.end()) throw Error(failure->second);
    return std::nullopt;
}

std::vector<Version> WheelIndex::versions(const std::string& package, const std::string& tag) {
    std::vector<Version> found;
    newest(package, tag, [&](const Version& version) {
        add_once(found, version);
        return false;
    });
    return found;
}

Strings WheelIndex::describe(const std::string& package, const std::string& tag) {
    Strings places = places_.find_links;
    append(places, indexes());
    auto wheels = wheels_in(places_.find_links, false, package, tag);
    append(wheels, wheels_in(indexes(), true, package, tag));
    std::vector<Version> series;
    for (const auto& wheel : wheels) add_once(series, wheel.version.first(2));
    std::ranges::sort(series);
    Strings facts{places.empty() ? "pip is set to use no index, and no folder" : "looked in " + join(places, ", ")};
    if (!series.empty()) facts.push_back(fmt::format("{} is there as {}", package, list_versions(series)));
    for (const auto& [place, error] : failures_) facts.push_back(error.problem().summary());
    return facts;
}

}  // namespace cudaenv::pypi
