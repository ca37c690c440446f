#include "project/guide.hpp"

namespace cudaenv {
namespace {

// The words in lower case, each between blanks, so that a phrase is found with one search.
class Wording {
public:
    explicit Wording(std::string_view text) {
        for (const char c : lower(text)) {
            const bool is_kept = is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) > '~';
            if (is_kept || text_.back() != ' ') text_ += is_kept ? c : ' ';
        }
        if (text_.back() != ' ') text_ += ' ';
    }

    // Phrases have | between them. One that ends in * may go on, and ^ stands for the start.
    bool has(std::string_view phrases) const {
        std::string wanted;
        for (; !phrases.empty(); phrases = after(phrases, "|")) {
            const std::string_view phrase = before(phrases, "|");
            const bool is_chinese = static_cast<unsigned char>(phrase.front()) > '~';
            const bool is_first = phrase.starts_with('^');
            wanted.assign(is_chinese ? "" : " ").append(before(phrase.substr(is_first ? 1 : 0), "*"));
            if (!is_chinese && !phrase.ends_with('*')) wanted += ' ';
            if (is_first ? text_.starts_with(wanted) : contains(text_, wanted)) return true;
        }
        return false;
    }

    std::ptrdiff_t size() const { return std::ranges::count(text_, ' ') - 1; }

private:
    std::string text_ = " ";
};

bool is_for_gpu(const Wording& words) {
    return words.has("gpu*|cuda*|nvidia") &&
           !words.has("cpu only|no gpu*|no cuda|without|t have|not have|non nvidia|amd|rocm|intel|apple|jetson");
}

bool is_for_other_machine(const Wording& words) {
    if (words.has("docker*|container*|singularity|apptainer|colab|kaggle|jetson|android|ios|raspberry|nix"))
        return !words.has("without docker|non docker|no docker");
    const bool names_this_system = on_windows ? words.has("windows") : words.has("linux|ubuntu|unix");
    if (!names_this_system && (words.has("mac|macos|osx|os x|apple|homebrew") || (!on_windows && words.has("windows"))))
        return true;
    return words.has(
               "cpu|cpus|rocm|amd|hip|tpu*|npu*|xpu|ascend|mps|metal|vulkan|opencl|sycl|directml|openvino|"
               "intel gpu*|no gpu|without gpu|without a gpu|without cuda") &&
           !is_for_gpu(words);
}

std::string tool_named_in(const Wording& words) {
    Strings named;
    if (words.has("conda|anaconda|miniconda|mamba|micromamba")) named.emplace_back("conda");
    if (words.has("pip|venv|virtualenv")) named.emplace_back("pip");
    if (words.has("uv")) named.emplace_back("uv");
    return named.size() == 1 ? named.front() : "";
}

Setting common_setting(const Wording& words) {
    return {.is_aside = is_for_other_machine(words),
            .is_optional = words.has("optional*|可选") || (words.has("additional|extra") && words.has("for")),
            .is_alternative = words.has("^or|alternativ*|option 2|option 3|option b|option c|method 2|method 3|case b|"
                                        "way 2|nightly|或者|方法二|方式二"),
            .is_for_gpu = is_for_gpu(words),
            .tool = tool_named_in(words)};
}

// "(CPU only)" is about the command. "(on Windows, use the developer prompt)" is not.
std::string without_long_remark(std::string_view sentence) {
    constexpr std::ptrdiff_t longest_label = 4;
    const std::string_view remark = before(after(sentence, "("), ")");
    if (Wording(remark).size() <= longest_label) return std::string(sentence);
    return fmt::format("{} {}", before(sentence, "("), after(after(sentence, "("), ")"));
}

constexpr std::string_view side_matters =
    "demo|demos|gradio|webui|web ui|streamlit|notebook*|jupyter|visuali*|viewer*|export*|convert*|conversion|onnx|"
    "tensorrt|deploy*|evaluat*|benchmark*";

}  // namespace

Setting Setting::with(const Setting& inner) const {
    return {is_aside || inner.is_aside, is_optional || inner.is_optional, is_alternative || inner.is_alternative,
            is_setup || inner.is_setup, is_for_gpu || inner.is_for_gpu,   inner.tool.empty() ? tool : inner.tool};
}

Setting setting_of_heading(std::string_view heading) {
    const Wording words(heading);
    Setting setting = common_setting(words);
    setting.is_setup = words.has(
        "install*|setup|set up|setting up|requirement*|prerequisite*|pre requisite*|dependenc*|environment*|build*|"
        "compil*|get started|getting started|quick start|quickstart|preparation*|安装|环境|依赖|编译");
    // As in "Installation and demo".
    if (setting.is_setup && (words.has("and") || contains(heading, "&"))) return setting;
    setting.is_aside = setting.is_aside ||
                       words.has(
                           "develop|development|developer*|developing|dev|contribut*|tests|unit test*|docs|"
                           "the documentation|build documentation|building documentation|troubleshoot*|faq*|"
                           "frequently|issue*|problem*|error*|news|changelog|change log|updates|upgrad*|uninstall*|"
                           "citation|acknowledg*|常见问题");
    if (words.has(side_matters) || (words.has("data|dataset*|preprocess*") && !words.has("train*")))
        setting.is_optional = true;
    if (words.has("data|dataset*|model|models|weights|checkpoint*") && !words.has("install*")) setting.is_setup = false;
    return setting;
}

Setting setting_of_sentence(std::string_view sentence) {
    if (sentence.empty()) return {};
    const Wording words(sentence);
    Setting setting = common_setting(words);
    const Wording main_clause(without_long_remark(sentence));
    setting.is_aside =
        is_for_other_machine(main_clause) ||
        main_clause.has(
            "error|errors|fail|fails|failed|encounter*|trouble*|run into|problem|problems|issues|for development|"
            "for developers|contribut*|the tests|run tests|unit test*|for testing|the docs|build the documentation|"
            "to upgrade|to update|uninstall*|pre commit|do not run|don t run|报错");
    setting.is_alternative =
        setting.is_alternative || words.has(
                                      "instead|^otherwise|can also install|can also be installed|can also use|"
                                      "may also use|also possible|if you prefer|another way|or you can|or simply");
    const bool is_wish = words.has(
                             "if you want|if you d like|if you would like|if you wish|if you plan|if you need|"
                             "if you intend|if needed|if desired|for faster|to speed up|to accelerate|如需|如果需要") &&
                         !words.has("from source|gpu|gpus|editable");
    const bool is_for_side_matter =
        words.has(side_matters) && words.has("^to|^for|^if|to run|needs|requires") && !words.has("train*|requirements");
    // As in "Install it, with its optional dependencies".
    if (words.has("with optional|with its optional|with all optional|optionally in")) setting.is_optional = false;
    setting.is_optional = setting.is_optional || is_wish || is_for_side_matter;
    constexpr std::ptrdiff_t longest_label = 4;
    if (words.size() > longest_label && !words.has("using|via|with|users|use")) setting.tool.clear();
    return setting;
}

}  // namespace cudaenv
