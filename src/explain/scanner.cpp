#include "explain/scanner.hpp"

#include "knowledge/libraries.hpp"
#include "util/encoding.hpp"

namespace cudaenv::explain {
namespace {

constexpr unsigned bucket_bits = 14;
constexpr std::size_t most_hits = 256;
constexpr std::size_t most_complaints = 12;
constexpr std::size_t half_a_line = 300;  // what a fact is read from, on each side of its phrase
constexpr std::size_t piece_size = 65536;

// `start` holds the last Pattern::anchor_size characters.
constexpr std::uint32_t shifted(std::uint32_t start, char next) {
    return start << 8 | static_cast<unsigned char>(fold(next));
}

constexpr std::size_t bucket_of(std::uint32_t start) {
    return start * 2654435761U >> (32 - bucket_bits);
}

// The pattern itself, and as Windows words it in other languages.
Strings spellings_of(const Knowledge& knowledge, const std::string& pattern) {
    Strings spellings{pattern};
    for (const auto& row : knowledge.rows("errors", "error_translation")) {
        const std::string& english = row.text("english");
        if (!contains(pattern, english)) continue;
        for (const char* key : {"text", "garbled"}) {
            if (row.has(key)) spellings.push_back(replace_all(pattern, english, row.text(key)));
        }
    }
    return spellings;
}

// A long line is cut between words, since half an address would show its secret.
std::pair<std::size_t, std::size_t> line_around(std::string_view text, std::size_t at) {
    const std::size_t earliest = at - std::min(at, half_a_line);
    const std::string_view lead = text.substr(earliest, at - earliest);
    const std::string_view rest = before(text.substr(at, half_a_line), "\n");
    const bool lead_is_cut = earliest > 0 && !contains(lead, "\n");
    return {earliest + (lead_is_cut ? lead.find(' ') : lead.rfind('\n')) + 1,
            at + std::min(rest.size() == half_a_line ? rest.rfind(' ') : rest.size(), rest.size())};
}

}  // namespace

Scanner::Scanner(const Knowledge& knowledge)
    : knowledge_(&knowledge), facts_(knowledge), buckets_(std::size_t{1} << bucket_bits) {
    for (const auto& row : knowledge.rows("errors", "error_clue")) add_row(row);
    clue_rows_ = matches_.size();
    for (const auto& row : knowledge.rows("errors", "error")) add_row(row);
    error_rows_ = matches_.size();
    for (const auto& row : knowledge.rows("log_facts", "log_phrase")) add_row(row);
}

void Scanner::add_row(const Value& row) {
    Strings patterns = row.texts("patterns");
    for (const auto& shared : knowledge_->rows("errors", "error_patterns")) {
        if (shared.text("name") == row.text_or("like")) append(patterns, shared.texts("patterns"));
    }
    if (patterns.empty() && !row.has("facts")) throw row.mistake("this row has no 'patterns'");
    for (const auto& text : patterns) {
        for (const auto& spelling : spellings_of(*knowledge_, text)) {
            Pattern pattern(spelling, row);
            std::uint32_t start = 0;
            for (const char c : pattern.anchor().substr(0, Pattern::anchor_size)) start = shifted(start, c);
            buckets_[bucket_of(start)].push_back({std::move(pattern), matches_.size()});
        }
    }
    matches_.push_back({row, {}});
}

void Scanner::add(std::string_view bytes) {
    log_.start += bytes.substr(0, 2 - log_.start.size());
    for (std::size_t at = 0; at < bytes.size(); at += piece_size) {
        log_.undecoded += bytes.substr(at, piece_size);
        decode_all_but(piece_size);
        if (log_.text.text().size() < piece_size) continue;
        // A pattern may look ahead of its anchor, and behind it.
        scan_to(log_.text.text().size() - Pattern::reach);
        log_.text.forget_first(log_.scanned - Pattern::reach);
        log_.forgotten += log_.scanned - Pattern::reach;
        log_.scanned = Pattern::reach;
    }
}

void Scanner::decode_all_but(std::size_t kept) {
    std::string_view rest = log_.undecoded;
    while (rest.size() > kept) log_.text.add(decode_line(rest, log_.start));
    log_.undecoded.erase(0, log_.undecoded.size() - rest.size());
}

void Scanner::scan_to(std::size_t end) {
    const std::string_view text = log_.text.text();
    const std::size_t last = std::min(text.size(), end + Pattern::anchor_size - 1);
    std::uint32_t start = 0;
    for (std::size_t at = log_.scanned; at < last; ++at) {
        start = shifted(start, text[at]);
        if (at + 1 < log_.scanned + Pattern::anchor_size) continue;
        for (const auto& entry : buckets_[bucket_of(start)]) try_pattern(entry, at + 1 - Pattern::anchor_size);
    }
    log_.scanned = end;
}

void Scanner::add_hit(std::size_t row, const Fields& fields, std::uint64_t place) {
    MatchedRow& matched = matches_[row];
    if (matched.hits.size() >= most_hits || holds(matched.hits, fields)) return;
    // Other libraries must not use up the room for NVIDIA's.
    if (fields.contains("library") && matched.row.has("reason") && !identify_library(*knowledge_, fields.at("library")))
        return;
    if (matched.hits.empty()) matched.place = place;
    matched.hits.push_back(fields);
}

void Scanner::add_fact(const Fact& fact, std::uint64_t place) {
    const auto [rows, is_new] = rows_by_fact_.try_emplace(fact.kind);
    for (std::size_t row = 0; is_new && row < error_rows_; ++row) {
        if (matches_any(matches_[row].row.texts("facts"), fact.kind)) rows->second.push_back(row);
    }
    for (const auto row : rows->second) add_hit(row, fact.fields, place);
}

void Scanner::add_complaint(const Value& phrase, std::string_view line) {
    if (phrase.flag("suspect") && !log_.suspect_is_first) log_.suspect = line;
    log_.suspect_is_first = log_.suspect_is_first || phrase.flag("first_counts");
    Strings& lines = log_.complaints;
    if (!lines.empty() && lines.back() == line) return;
    if (lines.size() == most_complaints) lines.erase(lines.begin() + most_complaints / 2);
    lines.emplace_back(line);
}

void Scanner::try_pattern(const Entry& entry, std::size_t at) {
    const MatchedRow& matched = matches_[entry.matched];
    if (matched.hits.size() >= most_hits || (!matched.hits.empty() && !entry.pattern.captures())) return;
    const std::string_view text = log_.text.text();
    auto fields = entry.pattern.match(text, at);
    if (!fields) return;
    const auto [start, end] = line_around(text, at);
    const std::uint64_t place = log_.forgotten + start;
    const std::string_view line = text.substr(start, end - start);
    if (entry.matched < error_rows_) {
        if (matched.hits.empty() && contains(matched.row.text_or("cause"), "{line}"))
            fields->emplace("line", quoted_line(line));
        add_hit(entry.matched, *fields, place);
    } else if (matched.row.text("reads") == "complaint") {
        add_complaint(matched.row, line);
    } else if (const auto fact = facts_.read(matched.row, line, at - start, *fields)) {
        add_fact(*fact, place);
    }
}

Evidence Scanner::finish() {
    // The last line may lack its end.
    if (const TextEncoding declared = declared_encoding(log_.start); declared.width == 2)
        log_.undecoded.append(declared.big_endian ? "\0\n" : "\n\0", 2);
    decode_all_but(0);
    scan_to(log_.text.text().size());
    Evidence evidence{.suspect = quoted_line(log_.suspect), .complaints = std::move(log_.complaints)};
    log_ = {};
    for (std::size_t index = 0; index < matches_.size(); ++index) {
        auto hits = std::exchange(matches_[index].hits, {});
        if (hits.empty()) continue;
        if (index < clue_rows_) {
            evidence.clues.insert(hits.front().begin(), hits.front().end());
            if (const Value& row = matches_[index].row; row.has("shows")) evidence.clues[row.text("shows")] = "yes";
        } else {
            evidence.matches.push_back({matches_[index].row, std::move(hits), matches_[index].place});
        }
    }
    return evidence;
}

}  // namespace cudaenv::explain
