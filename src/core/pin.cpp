#include "core/pin.hpp"

#include "platform/files.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/secrets.hpp"

namespace cudaenv {
namespace {

// cmd's echo keeps quotes, around the whole line or around a value.
std::string_view unquote(std::string_view text) {
    text = trim(text);
    const bool quoted = text.size() >= 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
    return quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

struct PinLine {
    std::string key;  // empty for a blank line or a comment
    std::string value;

    bool is_known(const KeyTest& is_companion) const {
        return is_fixed_key(key) || (is_companion && !key.empty() && is_companion(key));
    }
};

PinLine read_line(std::string_view raw) {
    const std::string plain = without_secrets(plain_ascii_forms(raw));
    const std::string_view line = unquote(before(unquote(plain), "#"));
    if (line.empty()) return {};
    if (!contains(line, "=")) return {"cuda", std::string(line)};
    const std::string key = replace_all(lower(unquote(before(line, "="))), "_", "-");
    return {key.empty() ? "=" : key, std::string(unquote(after(line, "=")))};
}

// With the blanks in front of it; empty when there is none.
std::string comment_in(std::string_view raw) {
    const std::size_t mark = std::min(raw.find('#'), raw.find("\uFF03"));
    if (mark == std::string_view::npos) return "";
    return std::string(raw.substr(raw.substr(0, mark).find_last_not_of(" \t") + 1));
}

// Any file with one word in it reads as a pin. Whether this one says only what no other file would.
bool is_surely_a_pin(const Pin& pin, const ToolkitTest& is_registered) {
    constexpr std::uint32_t highest_major = 99;
    const Spec& spec = pin.choice.toolkit;
    return spec.kind == Spec::Kind::name ? is_registered(spec) : spec.version[0] <= highest_major;
}

}  // namespace

Pin parse_pin(std::string_view bytes, const std::string& file, const KeyTest& is_companion) {
    constexpr std::size_t most_warnings = 5;
    Pin pin;
    Strings seen;
    std::size_t number = 0;
    for (const auto& raw : split_lines(decode_text(bytes))) {
        const PinLine line = read_line(raw);
        const std::string place = file + ", line " + std::to_string(++number);
        if (line.key.empty()) continue;
        if (!line.is_known(is_companion)) {
            if (pin.warnings.size() == most_warnings) continue;
            pin.warnings.push_back(fmt::format("{}: unknown key '{}' is ignored", place, line.key.substr(0, 40)));
            continue;
        }
        const Choice earlier = pin.choice;
        try {
            pin.choice.set(line.key, line.value);
        } catch (const Error& error) {
            throw error.at(place);
        }
        if (holds(seen, line.key) && pin.choice != earlier) {
            throw Error(
                fmt::format("{}: {} is given a second time, with another value", place, line.key),
                {by_hand("keep one line for the CUDA version, and write the others as cudnn=7.6 or library-path=off")});
        }
        add_once(seen, line.key);
    }
    if (!holds(seen, "cuda")) {
        throw Error(fmt::format("{} names no CUDA version", file), {by_running("cudaenv local VERSION")});
    }
    return pin;
}

Pin parse_pin_file(std::string_view bytes, const Path& file, const KeyTest& is_companion,
                   const ToolkitTest& is_registered) {
    // The file system is asked last, so that a usual pin costs the shim no further call.
    try {
        Pin pin = parse_pin(bytes, file.string(), is_companion);
        const bool is_sure = is_surely_a_pin(pin, is_registered);
        if ((is_sure && pin.warnings.empty()) || !is_link(file)) return pin;
        if (is_sure) return {pin.choice, {fmt::format("{} links to a file whose unknown keys are ignored", file)}};
    } catch (const Error&) {
        if (!is_link(file)) throw;
    }
    throw Error(fmt::format("{} links to a file that is not a pin, or that names no registered toolkit", file),
                {by_running("cudaenv local VERSION")});
}

std::string format_pin(const Choice& choice, std::string_view previous, const KeyTest& is_companion) {
    Settings waiting = choice.settings();
    waiting.insert(waiting.begin(), {"cuda", choice.toolkit.text});
    const auto line_of = [](const Settings::value_type& setting) {
        return setting.first == "cuda" ? setting.second : fmt::format("{}={}", setting.first, setting.second);
    };
    std::string text;
    std::size_t end_of_settings = std::string::npos;
    // A comment in a legacy code page keeps its bytes.
    const bool is_legacy = !is_utf8(previous) && previous.find('\0') == std::string_view::npos;
    for (const auto& raw : split_lines(is_legacy ? std::string(previous) : decode_text(previous))) {
        const PinLine line = read_line(raw);
        if (!line.is_known(is_companion)) {
            text += raw + "\n";
            continue;
        }
        const std::string comment = comment_in(raw);
        if (const auto setting = std::ranges::find(waiting, line.key, &Settings::value_type::first);
            setting != waiting.end()) {
            text += line_of(*setting) + comment + "\n";
            waiting.erase(setting);
        } else if (!comment.empty()) {
            text.append(trim(comment)).append("\n");
        }
        end_of_settings = text.size();
    }
    std::string added;
    for (const auto& setting : waiting) added += line_of(setting) + "\n";
    if (trim(text).empty()) return added;
    return text.insert(std::min(end_of_settings, text.size()), added);
}

}  // namespace cudaenv
