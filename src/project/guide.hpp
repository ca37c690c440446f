#pragma once

#include "project/shell_lines.hpp"

namespace cudaenv {

// What the words around a command say of it.
struct Setting {
    bool is_aside = false;        // for other hardware, Docker, developers or trouble
    bool is_optional = false;     // also when it is for a side matter, such as a demo
    bool is_alternative = false;  // to the commands before it
    bool is_setup = false;        // its heading is about setting up
    bool is_for_gpu = false;
    std::string tool;  // where it is the way with pip, or with conda

    Setting with(const Setting& inner) const;
};

Setting setting_of_heading(std::string_view heading);
// For the sentence before a command, or a comment.
Setting setting_of_sentence(std::string_view sentence);

// A command of a README or a script, or a link to another page.
struct Passage {
    std::size_t line = 0;
    Strings words;         // of a command, without its prompt and its secrets
    std::string link;      // its address
    std::string sentence;  // that leads to a command, or the text of a link. In lower case
    Setting setting;
    Setting headings;         // the part of `setting` that comes from them
    std::size_t section = 0;  // these two numbers rise through the page
    std::size_t block = 0;    // commands that stand together, under one sentence
    bool is_in_prose = false;
};

struct Guide {
    std::string title;  // in lower case
    std::vector<Passage> passages;
};

// Markdown, reStructuredText or plain text.
Guide read_guide(std::string_view text);
Guide read_shell_script(std::string_view text);

}  // namespace cudaenv
