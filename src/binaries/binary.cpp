#include "binaries/binary.hpp"

namespace cudaenv {
namespace {

// No real file comes near it; it bounds the work that a damaged one can cause.
constexpr std::size_t most_imports = 4096;

std::uint64_t offset_of(const std::vector<Mapping>& mappings, std::uint64_t address) {
    for (const auto& mapping : mappings) {
        if (address >= mapping.address && address - mapping.address < mapping.size)
            return mapping.offset + (address - mapping.address);
    }
    throw Error("an address in it leads outside the file");
}

// ELF

constexpr std::uint64_t pt_load = 1;
constexpr std::uint64_t pt_dynamic = 2;
constexpr std::uint64_t dt_needed = 1;
constexpr std::uint64_t dt_strtab = 5;
constexpr std::uint64_t dt_soname = 14;
constexpr std::uint64_t dt_rpath = 15;
constexpr std::uint64_t dt_runpath = 29;
constexpr std::uint64_t dt_verneed = 0x6ffffffe;
constexpr std::size_t longest_search_path = std::size_t{1} << 20;

// The two classes differ in the size of a word, and so in where each field lies.
struct Encoding {
    std::size_t word = 8;
    bool big_endian = false;

    std::uint64_t field(std::string_view bytes, std::size_t offset, std::size_t width) const {
        return number_at(bytes, offset, width, big_endian);
    }
    std::uint64_t word_at(std::string_view bytes, std::size_t index) const { return field(bytes, index * word, word); }
};

struct Segments {
    std::vector<Mapping> loaded;
    Mapping dynamic;
};

// Segments, not sections: the loader needs no sections, and a file may have none.
Segments read_segments(const Image& image, const Encoding& encoding, std::string_view header) {
    const std::size_t word = encoding.word;
    const std::uint64_t table = encoding.field(header, 24 + word, word);
    const std::uint64_t entry_size = encoding.field(header, 30 + 3 * word, 2);
    const std::uint64_t count = encoding.field(header, 32 + 3 * word, 2);
    if (count > 0 && entry_size != 8 + 6 * word) throw Error("its program headers have the wrong size");
    const std::string entries = image.bytes(table, count * entry_size);
    Segments segments;
    for (std::size_t start = 0; start < entries.size(); start += entry_size) {
        const std::string_view entry = std::string_view(entries).substr(start, entry_size);
        const Mapping mapping{encoding.word_at(entry, 2), encoding.word_at(entry, 4), encoding.word_at(entry, 1)};
        const std::uint64_t type = encoding.field(entry, 0, 4);
        if (type == pt_dynamic) segments.dynamic = mapping;
        if (type != pt_load) continue;
        if (mapping.size > 0) image.require(mapping.offset, mapping.size);
        segments.loaded.push_back(mapping);
    }
    return segments;
}

using Tags = std::map<std::uint64_t, std::vector<std::uint64_t>>;

Tags read_tags(const Image& image, const Encoding& encoding, const Mapping& dynamic) {
    const std::size_t entry_size = 2 * encoding.word;
    const std::uint64_t count = std::min<std::uint64_t>(dynamic.size / entry_size, most_imports);
    const std::string entries = count == 0 ? "" : image.bytes(dynamic.offset, count * entry_size);
    Tags tags;
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint64_t tag = encoding.word_at(entries, 2 * index);
        if (tag == 0) break;
        tags[tag].push_back(encoding.word_at(entries, 2 * index + 1));
    }
    return tags;
}

// A list of libraries, each with a list of versions. Each entry says how far it is to the next.
void read_needed_versions(const Image& image, const Encoding& encoding, std::uint64_t start, std::uint64_t names,
                          Binary& binary) {
    const auto field = [&](std::uint64_t entry, std::size_t offset) {
        return encoding.field(image.bytes(entry, 16), offset, 4);
    };
    const auto next = [&](std::uint64_t entry) {
        return field(entry, 12) == 0 || binary.needed_versions.size() >= most_imports ? 0 : entry + field(entry, 12);
    };
    for (auto library = start; library != 0; library = next(library)) {
        for (auto version = library + field(library, 8); version != 0; version = next(version))
            binary.needed_versions.emplace_back(image.text(names + field(library, 4)),
                                                image.text(names + field(version, 8)));
    }
}

std::pair<std::string, Encoding> read_elf_header(const Image& image) {
    const std::string header = image.bytes(0, 52 + (image.bytes(4, 1) == "\2" ? 12U : 0U));
    if (header[4] != 1 && header[4] != 2) throw Error("it is neither 32-bit nor 64-bit");
    return {header, {header[4] == 2 ? 8U : 4U, header[5] == 2}};
}

Sections elf_sections(const Image& image) {
    const auto [header, encoding] = read_elf_header(image);
    const std::size_t word = encoding.word;
    const std::size_t entry_size = 16 + 6 * word;
    const std::uint64_t count = encoding.field(header, 36 + 3 * word, 2);
    const std::uint64_t of_names = encoding.field(header, 38 + 3 * word, 2);
    if (of_names >= count) return {};
    const std::string entries = image.bytes(encoding.field(header, 24 + 2 * word, word), count * entry_size);
    const std::uint64_t names = encoding.field(entries, of_names * entry_size + 8 + 2 * word, word);
    constexpr std::uint64_t longest_name = 32;
    constexpr std::uint64_t takes_no_room = 8;
    Sections sections;
    for (std::size_t start = 0; start < entries.size(); start += entry_size) {
        if (encoding.field(entries, start + 4, 4) == takes_no_room) continue;
        const std::uint64_t name_at = names + encoding.field(entries, start, 4);
        const std::string name = image.bytes(name_at, std::min(longest_name, image.size() - name_at));
        sections.emplace(name.substr(0, name.find('\0')),
                         Mapping{.size = encoding.field(entries, start + 8 + 3 * word, word),
                                 .offset = encoding.field(entries, start + 8 + 2 * word, word)});
    }
    return sections;
}

Binary read_elf(const Image& image) {
    const auto [header, encoding] = read_elf_header(image);
    Binary binary{.wide = encoding.word == 8, .machine = static_cast<std::uint32_t>(encoding.field(header, 18, 2))};
    const Segments segments = read_segments(image, encoding, header);
    Tags tags = read_tags(image, encoding, segments.dynamic);
    if (!tags.contains(dt_strtab)) return binary;

    const std::uint64_t names = offset_of(segments.loaded, tags[dt_strtab].back());
    for (const auto name : tags[dt_needed]) binary.needed.push_back(image.text(names + name));
    if (tags.contains(dt_verneed))
        read_needed_versions(image, encoding, offset_of(segments.loaded, tags[dt_verneed].back()), names, binary);
    if (tags.contains(dt_soname)) binary.soname = image.text(names + tags[dt_soname].back());
    if (tags.contains(dt_rpath)) binary.rpath = image.text(names + tags[dt_rpath].back(), longest_search_path);
    if (tags.contains(dt_runpath)) binary.runpath = image.text(names + tags[dt_runpath].back(), longest_search_path);
    return binary;
}

// PE

constexpr std::size_t section_entry_size = 40;
constexpr std::uint64_t magic_32 = 0x10B;
constexpr std::uint64_t magic_64 = 0x20B;

// One of the two lists of DLLs.
struct ImportTable {
    std::size_t directory;
    std::size_t entry_size;
    std::size_t name_field;
};
constexpr ImportTable plain_imports{1, 20, 12};
constexpr ImportTable delayed_imports{13, 32, 4};

std::vector<Mapping> read_sections(const Image& image, std::uint64_t table, std::uint64_t count) {
    const std::string entries = image.bytes(table, count * section_entry_size);
    std::vector<Mapping> sections;
    for (std::size_t start = 0; start < entries.size(); start += section_entry_size) {
        const Mapping section{number_at(entries, start + 12, 4), number_at(entries, start + 16, 4),
                              number_at(entries, start + 20, 4)};
        if (section.size > 0) image.require(section.offset, 1);
        sections.push_back(section);
    }
    return sections;
}

Strings read_imports(const Image& image, const std::vector<Mapping>& sections, std::string_view directories,
                     const ImportTable& table) {
    if (directories.size() < 8 * (table.directory + 1)) return {};
    const std::uint64_t address = number_at(directories, 8 * table.directory, 4);
    if (address == 0) return {};
    const std::uint64_t start = offset_of(sections, address);
    Strings names;
    for (std::size_t index = 0; index < most_imports; ++index) {
        const std::string entry = image.bytes(start + index * table.entry_size, table.entry_size);
        const std::uint64_t name = number_at(entry, table.name_field, 4);
        if (name == 0) return names;
        names.push_back(image.text(offset_of(sections, name)));
    }
    throw Error("its list of imports has no end");
}

constexpr std::size_t pe_header_size = 24;

// None for any other file, even one that starts with "MZ".
std::optional<std::uint64_t> find_pe_header(const Image& image) {
    if (image.size() < 64 || image.bytes(0, 2) != "MZ") return std::nullopt;
    const std::uint64_t start = number_at(image.bytes(60, 4), 0, 4);
    if (start + pe_header_size > image.size() || image.bytes(start, 4) != std::string_view("PE\0\0", 4))
        return std::nullopt;
    return start;
}

Sections pe_sections(const Image& image) {
    const auto start = find_pe_header(image);
    if (!start) return {};
    const std::string header = image.bytes(*start, pe_header_size);
    std::uint64_t entry = *start + pe_header_size + number_at(header, 20, 2);
    Sections sections;
    for (const auto& section : read_sections(image, entry, number_at(header, 6, 2))) {
        const std::string name = image.bytes(std::exchange(entry, entry + section_entry_size), 8);
        sections.emplace(name.substr(0, name.find('\0')), section);
    }
    return sections;
}

std::optional<Binary> read_pe(const Image& image) {
    const auto start = find_pe_header(image);
    if (!start) return std::nullopt;
    const std::string header = image.bytes(*start, pe_header_size);
    const std::string optional = image.bytes(*start + pe_header_size, number_at(header, 20, 2));
    const std::uint64_t magic = number_at(optional, 0, 2);
    if (magic != magic_32 && magic != magic_64) throw Error("it is neither 32-bit nor 64-bit");
    const std::size_t count_field = magic == magic_64 ? 108 : 92;
    const std::uint64_t count = number_at(optional, count_field, 4);
    const std::string directories = optional.substr(count_field + 4, 8 * count);
    const auto sections = read_sections(image, *start + pe_header_size + optional.size(), number_at(header, 6, 2));
    return Binary{.windows = true,
                  .wide = magic == magic_64,
                  .machine = static_cast<std::uint32_t>(number_at(header, 4, 2)),
                  .needed = read_imports(image, sections, directories, plain_imports),
                  .delayed = read_imports(image, sections, directories, delayed_imports)};
}

bool is_elf(const Image& image) {
    return image.size() >= 4 && image.bytes(0, 4) == "\177ELF";
}

std::optional<Binary> read_image(const Image& image) {
    return is_elf(image) ? read_elf(image) : read_pe(image);
}

}  // namespace

void Image::require(std::uint64_t offset, std::uint64_t length) const {
    if (offset > size_ || length > size_ - offset) throw Error("it is cut short");
}

std::string Image::bytes(std::uint64_t offset, std::uint64_t length) const {
    require(offset, length);
    return read_(offset, static_cast<std::size_t>(length));
}

std::string Image::text(std::uint64_t offset, std::size_t longest) const {
    for (std::uint64_t length = 256; offset < size_ && length <= longest; length *= 4) {
        const std::string piece = bytes(offset, std::min(length, size_ - offset));
        if (const auto end = piece.find('\0'); end != std::string::npos) return piece.substr(0, end);
    }
    throw Error("a name in it has no end");
}

Sections sections_of(const Image& image) {
    return is_elf(image) ? elf_sections(image) : pe_sections(image);
}

Image image_of(std::string_view bytes) {
    return {bytes.size(), [bytes](std::uint64_t offset, std::size_t length) {
                return std::string(bytes.substr(static_cast<std::size_t>(offset), length));
            }};
}

void with_image(const Path& file, const std::function<void(const Image&)>& read) {
    const File opened = File::open(file);
    try {
        read({opened.size(), [&](std::uint64_t offset, std::size_t length) { return opened.read_at(offset, length); }});
    } catch (const Error& error) {
        throw Error(fmt::format("{} is damaged: {}", file, error.what()), {by_hand("install or build it again")});
    }
}

std::optional<Binary> read_binary(const Path& file) {
    std::optional<Binary> binary;
    with_image(file, [&](const Image& image) { binary = read_image(image); });
    return binary;
}

std::optional<Binary> parse_binary(std::string_view bytes) {
    return read_image(image_of(bytes));
}

}  // namespace cudaenv
