#pragma once

#include "explain/facts.hpp"

namespace cudaenv::explain {

// An [[error]] row, and the different things that its patterns captured.
struct MatchedRow {
    Value row;
    std::vector<Fields> hits;
    std::uint64_t place = 0;  // of the first hit's line in the log
};

struct Evidence {
    std::vector<MatchedRow> matches;  // the user's rows first
    Fields clues;                     // what the log says in passing, such as the driver's version
    std::string suspect;              // the line that looks most like the error
    Strings complaints;               // the first and the last few lines that tell of trouble
};

// Reads a log of any length in pieces, in a fixed amount of memory.
class Scanner {
public:
    explicit Scanner(const Knowledge& knowledge);

    void add(std::string_view bytes);
    // Afterwards it is ready for another log.
    Evidence finish();

private:
    struct Entry {
        Pattern pattern;
        std::size_t matched = 0;
    };

    void add_row(const Value& row);
    void decode_all_but(std::size_t kept);
    void scan_to(std::size_t end);
    void try_pattern(const Entry& entry, std::size_t at);
    void add_hit(std::size_t row, const Fields& fields, std::uint64_t place);
    void add_fact(const Fact& fact, std::uint64_t place);
    void add_complaint(const Value& phrase, std::string_view line);

    const Knowledge* knowledge_;
    FactReader facts_;

    std::vector<MatchedRow> matches_;
    std::size_t clue_rows_ = 0;   // they come first
    std::size_t error_rows_ = 0;  // then these; the rest are phrases that start the reading of a fact
    std::map<std::string, std::vector<std::size_t>> rows_by_fact_;
    std::vector<std::vector<Entry>> buckets_;  // by the hash of the anchor's start
    struct {
        std::string start;
        std::string undecoded;
        LogText text;
        std::size_t scanned = 0;
        std::uint64_t forgotten = 0;
        Strings complaints;
        std::string suspect;
        bool suspect_is_first = false;  // a compiler's first error counts, and a traceback's last
    } log_;
};

}  // namespace cudaenv::explain
