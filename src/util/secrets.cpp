#include "util/secrets.hpp"

#include "util/text.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view secret_mask = "****";
constexpr std::string_view after_scheme = "://";
constexpr auto nowhere = std::string_view::npos;

// The @ that ends the user and the password, in an address with no scheme.
std::size_t end_of_login(std::string_view address) {
    const std::size_t login = before(address, "/").rfind('@');
    const std::string_view host = before(address, "/").substr(login + 1);
    // A password may hold a slash, and then looks like a port. After a real port, an @ names a revision.
    const bool has_port = parse_number(after(host, ":")) && (contains(host, ".") || host.starts_with("localhost:"));
    return contains(host, ":") && !has_port ? address.rfind('@') : login;
}

std::string without_login(std::string_view address) {
    const std::size_t end = end_of_login(address);
    return end == nowhere ? std::string(address) : std::string(secret_mask).append(address.substr(end));
}

std::string without_conda_token(std::string_view address) {
    const std::string_view rest = after(address, "/t/");
    if (!contains(rest, "/")) return std::string(address);
    return fmt::format("{}/t/{}/{}", before(address, "/t/"), secret_mask, after(rest, "/"));
}

// A query may hold another address, so all of it goes. The sentence's own marks stay.
std::string without_query(std::string_view word) {
    const std::size_t start = word.find('?', word.find(after_scheme));
    if (start == nowhere) return std::string(word);
    const std::size_t end = std::max(start, word.find_last_not_of("\"'`)]>.,:;\\")) + 1;
    return fmt::format("{}{}{}", word.substr(0, start + 1), end > start + 1 ? secret_mask : "", word.substr(end));
}

std::string word_with_scheme(std::string_view word) {
    std::string result(before(word, after_scheme));
    bool is_remote = false;
    while (contains(word, after_scheme)) {
        const bool is_local = lower(before(word, after_scheme)).ends_with("file");
        word = after(word, after_scheme);
        const std::string_view address = before(word, after_scheme);
        result.append(after_scheme)
            .append(is_local ? std::string(address) : without_conda_token(without_login(address)));
        is_remote = is_remote || !is_local;
    }
    if (!is_remote) return result;
    // pip reads a package's name there.
    const std::size_t name = std::min(result.rfind("#egg="), result.size());
    return without_query(result.substr(0, name)) + result.substr(name);
}

// As in https_proxy=bob:password@host. A path, or an image with its digest, is no address.
std::string word_without_scheme(std::string_view word) {
    const std::string_view head = word.substr(0, word.find_first_of("/\\"));
    const std::size_t colon = head.find(':');
    const std::size_t end = head.rfind('@');
    if (end == nowhere || colon > end || head.substr(end).starts_with("@sha256:")) return std::string(word);
    const std::size_t start = head.find_last_of("=\"'`(#", colon) + 1;
    return fmt::format("{}{}{}", word.substr(0, start), secret_mask, word.substr(end));
}

}  // namespace

std::string without_secrets(std::string_view text) {
    if (!contains(text, "@") && !contains(text, after_scheme)) return std::string(text);
    std::string result;
    while (!text.empty()) {
        const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n"));
        result += contains(word, after_scheme) ? word_with_scheme(word) : word_without_scheme(word);
        result += text.substr(word.size(), 1);
        text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
    return result;
}

std::string excerpt(std::string_view text, std::size_t length) {
    return without_secrets(text).substr(0, length);
}

}  // namespace cudaenv
