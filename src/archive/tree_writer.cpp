#include "archive/tree_writer.hpp"

#include "archive/entry_names.hpp"
#include "platform/messages.hpp"

namespace cudaenv {
namespace {

constexpr std::uint64_t flush_step = std::uint64_t{8} << 20;
constexpr std::size_t longest_path = 4096;
constexpr std::size_t most_link_text = std::size_t{8} << 20;
constexpr int longest_link_chain = 40;
constexpr const char* left_out = "it is left out";

std::size_t hash_of(const std::string& text) {
    return std::hash<std::string>()(text);
}

void push_parts(Strings& stack, const std::string& path) {
    const Strings parts = split(path, '/');
    stack.insert(stack.end(), parts.rbegin(), parts.rend());
}

}  // namespace

TreeWriter::TreeWriter(Path root, const UnpackOptions& options) : root_(std::move(root)), options_(options) {
    if (!list_folder(root_).empty()) throw Error(fmt::format("{} is not empty", root_));
    make_folders(root_);
}

void TreeWriter::require_room(std::uint64_t bytes) const {
    const std::uint64_t limit = options_.limits.bytes;
    if (bytes > limit - std::min(limit, bytes_.load())) throw past_limit(human_size(limit) + " unpacked");
}

void TreeWriter::count(std::uint64_t bytes) {
    require_room(bytes);
    bytes_ += bytes;
}

void TreeWriter::announce(std::uint64_t size) {
    if (std::max(++entries_, claims_.size()) > options_.limits.entries)
        throw past_limit(fmt::format("{} entries", options_.limits.entries));
    require_room(size);
}

void TreeWriter::pass_over(ByteStream& content) {
    for (auto piece = content.next(); !piece.empty(); piece = content.next()) count(piece.size());
}

void TreeWriter::fill_file(const Path& path, ByteStream& content, bool executable) {
    File file = File::create(path, executable);
    std::uint64_t unflushed = 0;
    for (auto piece = content.next(); !piece.empty(); piece = content.next()) {
        count(piece.size());
        file.write(piece);
        unflushed += piece.size();
        if (unflushed >= flush_step) {
            file.start_flush();
            unflushed = 0;
        }
    }
    file.start_flush();
}

void TreeWriter::check_name(const std::string& path) const {
    if (path.empty()) throw unsafe_entry(".", "would replace the tree itself");
    if (path.size() > longest_path) throw past_limit(fmt::format("{} bytes in a path", longest_path));
    if (static_cast<std::size_t>(std::ranges::count(path, '/')) >= options_.limits.path_depth)
        throw past_limit(fmt::format("{} folders inside each other", options_.limits.path_depth));
    if (options_.windows_names && std::ranges::any_of(split(path, '/'), is_reserved_on_windows))
        throw unsafe_entry(path, "has a name that Windows reserves");
}

void TreeWriter::note_oddity(const std::string& path, std::string_view oddity, std::string_view remedy) const {
    if (!options_.is_original) throw unsafe_entry(path, oddity);
    warn(fmt::format("{}; {}", unsafe_entry(path, oddity).what(), remedy));
}

bool TreeWriter::claim(const std::string& path, Use use) {
    check_name(path);
    const Claim wanted{hash_of(path), use};
    const auto [held, is_new] = claims_.emplace(hash_of(options_.windows_names ? lower(path) : path), wanted);
    if (is_new) {
        add_folder(entry_folder(path));
        if (use == Use::folder) make_folders(below(root_, path));
        return true;
    }
    const Claim earlier = held->second;
    const bool same_spelling = earlier.spelling == wanted.spelling;
    const char* oddity = same_spelling ? "appears twice" : "differs from another only in letter case";
    if (earlier.use == Use::folder && use == Use::folder) {
        if (!same_spelling && !options_.is_original) throw unsafe_entry(path, oddity);
        return true;
    }
    if (same_spelling && earlier.use != use && (earlier.use == Use::link || use == Use::link))
        oddity = "is a link, and another entry would be written through it";
    if (use == Use::folder) throw unsafe_entry(path, oddity);
    // As with tar, the later of two files counts.
    const bool replaces = use == Use::file && earlier.use == Use::file && is_file(below(root_, path));
    note_oddity(path, oddity, replaces ? "the later one is kept" : "the earlier one is kept");
    if (replaces) remove_tree(below(root_, path));
    return replaces;
}

void TreeWriter::add_folder(const std::string& path) {
    if (!path.empty()) claim(path, Use::folder);
}

std::optional<Path> TreeWriter::reserve_file(const std::string& path) {
    return claim(path, Use::file) ? std::optional(below(root_, path)) : std::nullopt;
}

void TreeWriter::refill_file(const std::string& path, ByteStream& content, bool executable) {
    const Path file = below(root_, path);
    if (!is_file(file)) throw unsafe_entry(path, "is linked to, but is no file of the archive");
    remove_tree(file);
    fill_file(file, content, executable);
}

bool TreeWriter::hold_link(const std::string& path, const std::string& target) {
    if (!claim(path, Use::link)) return false;
    link_text_ += path.size() + target.size();
    if (target.size() > longest_path) throw past_limit(fmt::format("{} bytes in a path", longest_path));
    if (link_text_ > most_link_text) throw past_limit(human_size(most_link_text) + " in the names of links");
    return true;
}

void TreeWriter::add_symbolic_link(const std::string& path, const std::string& target) {
    if (target.empty()) return note_oddity(path, "is a link to nothing", left_out);
    if (target.starts_with('/') || target.find_first_of("\\:") != std::string::npos)
        return note_oddity(path, "is a link that leads out of the tree, to " + target.substr(0, longest_path),
                           left_out);
    if (hold_link(path, target)) symbolic_links_.emplace(path, target);
}

void TreeWriter::add_hard_link(const std::string& path, const std::string& target) {
    if (hold_link(path, target)) hard_links_.emplace_back(path, target);
}

// Follows links as the system would, since `a/..` lies elsewhere when `a` is a link itself.
std::optional<std::string> TreeWriter::resolve(const std::string& link) const {
    std::string reached;
    Strings ahead;
    push_parts(ahead, link);
    for (int followed = 0; !ahead.empty();) {
        const std::string part = std::move(ahead.back());
        ahead.pop_back();
        if (part.empty() || part == ".") continue;
        if (part == ".." && reached.empty()) {
            note_oddity(link, "is a link that leads out of the tree", left_out);
            return std::nullopt;
        }
        reached = part == ".." ? entry_folder(reached) : join_entry_path(reached, part);
        const auto next = symbolic_links_.find(reached);
        if (next == symbolic_links_.end()) continue;
        if (++followed > longest_link_chain) {
            note_oddity(link, "is a link that goes round in a circle", left_out);
            return std::nullopt;
        }
        reached = entry_folder(reached);
        push_parts(ahead, next->second);
    }
    return reached;
}

void TreeWriter::copy_for_link(const Path& from, const std::string& path) {
    check_name(path);
    announce(stamp_of(from).size);
    if (is_file(from)) {
        count(stamp_of(from).size);
        hard_link_or_copy(from, below(root_, path));
    } else if (is_folder(from) && !is_within(below(root_, path), from)) {
        make_folders(below(root_, path));
        for (const auto& name : list_folder(from)) copy_for_link(from / name, join_entry_path(path, name));
    }
}

void TreeWriter::make_links() {
    for (const auto& [path, target] : hard_links_) {
        const Path file = below(root_, resolve(target).value_or(""));
        if (is_file(file)) {
            copy_for_link(file, path);
        } else {
            note_oddity(path, "is a hard link to no file of the archive", left_out);
        }
    }
    // Folders are copied last, with the links that they hold.
    std::vector<std::pair<Path, std::string>> folder_copies;
    for (const auto& [path, target] : symbolic_links_) {
        throw_if_interrupted();
        const auto resolved = resolve(path);
        if (!resolved) continue;
        const std::string& reached = *resolved;
        if (options_.symbolic_links) {
            // Straight to what was checked, so that a disk that ignores letter case cannot take another way.
            const bool is_sibling = !contains(target, "/");
            const Path direct = Path("/" + reached).lexically_relative("/" + entry_folder(path));
            make_link(is_sibling ? Path(target) : direct, below(root_, path));
            continue;
        }
        if (!reached.empty()) check_name(reached);
        if (is_file(below(root_, reached))) {
            copy_for_link(below(root_, reached), path);
        } else if (!reached.empty()) {
            folder_copies.emplace_back(below(root_, reached), path);
        }
    }
    for (const auto& [folder, path] : folder_copies) copy_for_link(folder, path);
}

}  // namespace cudaenv
