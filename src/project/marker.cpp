#include "project/marker.hpp"

#include "project/requirement.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

bool compare(const std::string& left, const std::string& comparison, const std::string& right) {
    if (comparison == "in") return contains(right, left);
    if (comparison == "not in") return !contains(right, left);
    const auto version = Version::parse(left);
    const auto range = parse_pip_range(comparison + right);
    if (version && range) return range->allows(*version);
    if (left == right) return comparison.ends_with('=') && comparison != "!=";
    return comparison == "!=" || comparison.starts_with(left < right ? '<' : '>');
}

class MarkerReader {
public:
    MarkerReader(std::string_view marker, const MarkerValues& values)
        : whole_(marker), rest_(marker), values_(values) {}

    bool read() {
        const bool result = any_of(0);
        if (!trim(rest_).empty()) throw wrong();
        return result;
    }

private:
    Error wrong() const {
        return Error(fmt::format("'{}' is not a marker", excerpt(trim(whole_))),
                     {by_hand("write it as pip does, such as sys_platform == \"linux\"")});
    }

    bool take(std::string_view token) {
        rest_ = trim(rest_);
        if (!rest_.starts_with(token)) return false;
        rest_.remove_prefix(token.size());
        return true;
    }

    bool any_of(int depth) {
        bool result = all_of(depth);
        while (take("or")) result = all_of(depth) || result;
        return result;
    }

    bool all_of(int depth) {
        bool result = term(depth);
        while (take("and")) result = term(depth) && result;
        return result;
    }

    bool term(int depth) {
        constexpr int deepest = 64;
        if (take("(")) {
            if (depth == deepest) throw wrong();
            const bool result = any_of(depth + 1);
            if (!take(")")) throw wrong();
            return result;
        }
        const bool is_extra = rest_.starts_with("extra");
        const std::string left = operand();
        const std::string how = comparison();
        const std::string right = operand();
        return compare(left, how, is_extra ? normal_name(right) : right);
    }

    std::string comparison() {
        for (const char* sign : {"===", "==", "!=", "~=", "<=", ">=", "<", ">", "in"}) {
            if (take(sign)) return sign;
        }
        if (take("not") && take("in")) return "not in";
        throw wrong();
    }

    std::string operand() {
        for (const char* quote : {"\"", "'"}) {
            if (!take(quote)) continue;
            if (!contains(rest_, quote)) throw wrong();
            const std::string_view text = before(rest_, quote);
            rest_ = after(rest_, quote);
            return std::string(text);
        }
        const std::string_view name = rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz_."));
        const auto found = values_.find(replace_all(name, ".", "_"));
        if (found == values_.end()) throw wrong();
        rest_.remove_prefix(name.size());
        return found->second;
    }

    std::string_view whole_;
    std::string_view rest_;
    const MarkerValues& values_;
};

}  // namespace

MarkerValues marker_values(const System& system, const std::string& architecture, const std::string& python) {
    const bool windows = system == windows_system;
    return {{"os_name", windows ? "nt" : "posix"},
            {"sys_platform", windows ? "win32" : "linux"},
            {"platform_system", system.title},
            {"platform_machine", windows && architecture == "x86_64" ? "AMD64" : architecture},
            {"platform_release", ""},
            {"platform_version", ""},
            {"platform_python_implementation", "CPython"},
            {"python_implementation", "CPython"},
            {"implementation_name", "cpython"},
            {"implementation_version", python + ".0"},
            {"python_full_version", python + ".0"},
            {"python_version", python},
            {"extra", ""}};
}

bool marker_holds(std::string_view marker, const MarkerValues& values) {
    return trim(marker).empty() || MarkerReader(marker, values).read();
}

}  // namespace cudaenv
