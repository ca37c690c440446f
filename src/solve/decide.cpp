#include "solve/decide.hpp"

#include "solve/way_out.hpp"

namespace cudaenv {

Choice Decision::pin(const Knowledge& knowledge) const {
    Choice choice;
    if (needs_toolkit() && !cuda.empty()) choice.toolkit = Spec::parse(cuda.text());
    if (has_own_cuda) choice.library_path = needs_libraries ? LibraryPath::on : LibraryPath::off;
    if (cudnn.empty() || !needs_libraries) return choice;
    // A pin cannot say "or later", but it need not where no later one came out.
    const auto& last_ones = knowledge.rows("cudnn", "last_of_major");
    const bool is_last =
        std::ranges::any_of(last_ones, [&](const Value& row) { return version_in(row, "version") == cudnn.first(2); });
    choice.with[cudnn_name].version = first_known({match.safest.get(cudnn_name), cudnn.first(is_last ? 2 : 1)});
    return choice;
}

Decision decide(const Knowledge& tables, const Project& project, const Question& question) {
    Attempt made = attempt_answer(tables, project, question);
    add_way_out(tables, project, question, made);
    return std::move(made.decision);
}

}  // namespace cudaenv
