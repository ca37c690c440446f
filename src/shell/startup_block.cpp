#include "shell/startup_block.hpp"

#include "store/shims.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

constexpr std::string_view block_start = "# >>> cudaenv >>>";
constexpr std::string_view block_end = "# <<< cudaenv <<<";
// What --undo has to know is written on the first line, so that it travels with the file.
constexpr std::string_view made_file = " (it made this file)";
constexpr std::string_view ended_line = " (it ended the line above)";

// A file with one character for each unit of its encoding. Its ASCII can be edited with every other byte kept.
class SavedText {
public:
    explicit SavedText(const std::string& bytes) : encoding_(declared_encoding(bytes)), bytes_(bytes) {
        if ((bytes.size() - encoding_.bom.size()) % encoding_.width != 0)
            throw Error("the file ends in the middle of a character", {by_hand("open it in an editor, and save it")});
    }

    std::string text() const {
        std::string units;
        for (auto at = encoding_.bom.size(); at < bytes_.size(); at += encoding_.width)
            units += static_cast<char>(
                std::min<std::uint64_t>(number_at(bytes_, at, encoding_.width, encoding_.big_endian), 0xFF));
        return units;
    }

    // In a wide encoding, `ascii` must be just that.
    void replace(std::size_t start, std::size_t end, std::string_view ascii) {
        const std::string zeros(encoding_.width - 1, '\0');
        std::string units;
        for (const char c : ascii) units += encoding_.big_endian ? zeros + c : c + zeros;
        bytes_.replace(encoding_.bom.size() + start * encoding_.width, (end - start) * encoding_.width, units);
    }

    const std::string& bytes() const { return bytes_; }

private:
    TextEncoding encoding_;
    std::string bytes_;
};

// A line of a form has at most one of these, each for a quoted path.
constexpr std::string_view programs_folder = "<folder>";
constexpr std::string_view stored_shim = "<shim>";

// What a shell's block holds. Only lines of this form are taken for cudaenv's own.
// The last branch keeps switching alive after cudaenv itself has been moved.
Strings form_of_block(const std::string& shell) {
    if (shell == "powershell") {
        const std::string program = program_file("cudaenv");
        return {fmt::format("if (-not (Get-Command {} -CommandType Application -ErrorAction Ignore)) "
                            "{{ $env:PATH += '{}' + <folder> }}",
                            program, list_separator),
                fmt::format("Get-Command {}, <shim> -CommandType Application -ErrorAction Ignore | "
                            "Select-Object -First 1 |",
                            program),
                "    ForEach-Object { & $_ init powershell | Out-String | Invoke-Expression }"};
    }
    if (shell == "tcsh") {
        return {"if ($?tcsh) then",
                "    if (! -X cudaenv) setenv PATH ${PATH:q}:<folder>",
                "    if (-X cudaenv) then",
                R"(        eval "`\cudaenv init tcsh`")",
                "    else if (-x <shim>) then",
                "        set __cudaenv_program = <shim>",
                R"(        eval "`"\$"__cudaenv_program:q init tcsh`")",
                "    endif",
                "endif"};
    }
    if (shell == "fish") {
        return {"command -q cudaenv; or set -gx PATH $PATH <folder>",
                "if command -q cudaenv",
                "    command cudaenv init fish | source",
                "else if test -x <shim>",
                "    <shim> init fish | source",
                "end"};
    }
    return {R"(command -v cudaenv >/dev/null 2>&1 || export PATH="$PATH":<folder>)",
            "if command -v cudaenv >/dev/null 2>&1; then",
            "    eval \"$(cudaenv init " + shell + ")\"",
            "elif [ -x <shim> ]; then",
            "    eval \"$(<shim> init " + shell + ")\"",
            "fi"};
}

std::string_view blank_in(std::string_view form) {
    return contains(form, programs_folder) ? programs_folder : stored_shim;
}

// As any of the shells writes it.
bool is_one_quoted_word(std::string_view word) {
    if (word.size() < 2 || word.front() != word.back() || !contains("'\"", word.substr(0, 1))) return false;
    std::string inside(word.substr(1, word.size() - 2));
    for (const char* escape : {R"('\'')", R"('\!')", R"(\')", "''", "`\""}) inside = replace_all(inside, escape, "");
    return !contains(inside, word.substr(0, 1));
}

bool has_form(std::string_view line, std::string_view form) {
    form = trim(form);
    if (!contains(form, blank_in(form))) return line == form;
    const std::string_view start = before(form, blank_in(form));
    const std::string_view end = after(form, blank_in(form));
    return line.starts_with(start) && line.substr(start.size()).ends_with(end) &&
           is_one_quoted_word(line.substr(start.size(), line.size() - start.size() - end.size()));
}

struct BlockLine {
    std::size_t start = 0;
    std::size_t end = 0;  // past its line end
    std::string text;     // trimmed
    bool is_ours = false;
};
using BlockLines = std::vector<BlockLine>;

struct Block {
    BlockLine first;
    BlockLines body;
    BlockLine last;
    bool is_whole = false;  // it has every line of a form. Otherwise it has some, and nothing of the user's

    // In this order, an edit of one does not move the next.
    BlockLines own_lines_from_last() const {
        BlockLines lines(body.rbegin(), body.rend());
        std::erase_if(lines, std::not_fn(&BlockLine::is_ours));
        return lines;
    }
};

// Returns how many lines of the form it has found, in their order.
std::size_t mark_own_lines(BlockLines& lines, const Strings& form) {
    auto next = lines.begin();
    for (const auto& wanted : form) {
        const auto found =
            std::find_if(next, lines.end(), [&](const BlockLine& line) { return has_form(line.text, wanted); });
        if (found == lines.end()) continue;
        found->is_ours = true;
        next = found + 1;
    }
    return static_cast<std::size_t>(std::ranges::count_if(lines, &BlockLine::is_ours));
}

Error entangled(const std::string& content, const BlockLine& line) {
    const auto number = std::ranges::count(std::string_view(content).substr(0, line.start), '\n') + 1;
    return Error(
        fmt::format("cudaenv's block has been changed at line {}", number),
        {by_hand(fmt::format("move what you want to keep out of the block, and delete the lines from '{}' to '{}'",
                             block_start, block_end))});
}

void tell_lines_apart(const std::string& content, Block& block) {
    const BlockLines unmarked = block.body;
    std::size_t most = 0;
    for (const auto& shell : names_of_shells_with_hook()) {
        BlockLines lines = unmarked;
        const Strings form = form_of_block(shell);
        if (const std::size_t found = mark_own_lines(lines, form); found > most) {
            most = found;
            block.body = std::move(lines);
            block.is_whole = found == form.size();
        }
    }
    // The user's line may stand for one of ours, such as half of an `if`, so neither can go without the other.
    for (const auto& line : block.body) {
        if (!block.is_whole && !line.is_ours && !line.text.empty()) throw entangled(content, line);
    }
}

std::size_t find_line(const std::string& content, std::string_view marker, std::size_t from) {
    auto at = content.find(marker, from);
    while (at != std::string::npos && at != 0 && content[at - 1] != '\n') at = content.find(marker, at + 1);
    return at;
}

BlockLine line_at(const std::string& content, std::size_t start) {
    const std::size_t end = std::min(content.find('\n', start), content.size() - 1) + 1;
    return {start, end, std::string(trim(std::string_view(content).substr(start, end - start)))};
}

std::optional<Block> find_block(const std::string& content) {
    const auto start = find_line(content, block_start, 0);
    const auto end = find_line(content, block_end, 0);
    if (start == std::string::npos && end == std::string::npos) return std::nullopt;
    if (start == std::string::npos || end == std::string::npos || end < start ||
        find_line(content, block_start, start + 1) < end) {
        throw Error(
            "cudaenv's block has lost one of its two marker lines",
            {by_hand(fmt::format("delete what is left of the lines from '{}' to '{}'", block_start, block_end))});
    }
    Block block{.first = line_at(content, start), .last = line_at(content, end)};
    for (auto at = block.first.end; at < end; at = block.body.back().end) block.body.push_back(line_at(content, at));
    tell_lines_apart(content, block);
    return block;
}

// Among our lines, a branch or a stage of a pipeline may make no sense without them.
void require_separable(const std::string& content, const Block& block) {
    auto to_come = std::ranges::count_if(block.body, &BlockLine::is_ours);
    const BlockLine* above = nullptr;
    for (const auto& line : block.body) {
        if (line.is_ours) {
            above = &line;
            --to_come;
        } else if (above != nullptr && to_come > 0 && !line.text.empty() && !line.text.starts_with('#')) {
            const std::string_view word = before(before(line.text, " "), ";");
            if (above->text.ends_with('|') || holds(Strings{"if", "else", "elif", "fi", "end", "endif"}, word))
                throw entangled(content, line);
        }
    }
}

// What the user has written after a marker stays, as a comment.
void remove_marker(SavedText& file, const BlockLine& line, std::string marker) {
    for (const auto note : {made_file, ended_line}) {
        if (line.text.starts_with(marker + std::string(note))) marker += note;
    }
    if (line.text == marker) return file.replace(line.start, line.end, "");
    file.replace(line.start, line.start + marker.size(), "#");
}

}  // namespace

std::string startup_lines(const Surroundings& surroundings, const Store& store, const Shell& shell) {
    // Git Bash finds no batch file.
    const Path folder = prepare_folder_for_path(store, surroundings).value_or(powershells_program(store).parent_path());
    std::string lines;
    for (const auto& form : form_of_block(shell.name)) {
        const Path path = blank_in(form) == programs_folder ? folder : stored_shim_program(store);
        lines += replace_all(form, blank_in(form), shell.quote_path(path)) + "\n";
    }
    return lines;
}

std::string with_block(const std::optional<std::string>& content, const std::string& lines) {
    SavedText file(content.value_or(""));
    const std::string text = file.text();
    if (contains(text, "# SIG # Begin signature block")) {
        throw Error("the file is signed, and a change would break its signature",
                    {by_hand("add this line, and sign it again: " + shell_named("powershell").loading_line)});
    }
    const auto block = find_block(text);
    if (!block) {
        const bool ends_a_line = !text.empty() && !text.ends_with('\n');
        const std::string_view note = !content ? made_file : ends_a_line ? ended_line : "";
        file.replace(text.size(), text.size(),
                     fmt::format("{}{}{}\n{}{}\n", ends_a_line ? "\n" : "", block_start, note, lines, block_end));
    } else if (!block->is_whole) {
        file.replace(block->first.end, block->last.start, lines);
    } else {
        // Each line takes the place of its like, so that the user's stay where they are.
        Strings fresh = split(lines.substr(0, lines.size() - 1), '\n');
        if (std::ranges::count_if(block->body, &BlockLine::is_ours) != std::ssize(fresh))
            throw entangled(text, block->body.front());
        for (const auto& line : block->own_lines_from_last()) {
            file.replace(line.start, line.end, fresh.back() + "\n");
            fresh.pop_back();
        }
    }
    return file.bytes();
}

std::optional<std::string> without_block(const std::string& content) {
    SavedText file(content);
    const std::string text = file.text();
    const auto block = find_block(text);
    if (!block) return content;
    require_separable(text, *block);
    remove_marker(file, block->last, std::string(block_end));
    for (const auto& line : block->own_lines_from_last()) {
        file.replace(line.start, line.end, "");
    }
    remove_marker(file, block->first, std::string(block_start));

    const std::size_t start = block->first.start;
    if (file.text().size() == start) {
        if (start == 0 && block->first.text.ends_with(made_file)) return std::nullopt;
        if (start > 0 && block->first.text.ends_with(ended_line)) file.replace(start - 1, start, "");
    }
    return without_block(file.bytes());
}

}  // namespace cudaenv
