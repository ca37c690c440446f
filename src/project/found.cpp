#include "platform/host.hpp"
#include "project/readers.hpp"

namespace cudaenv {

std::size_t weight_of(const Statement& statement) {
    const auto& [text, package, extras, range, marker, address] = statement.requirement;
    std::size_t weight = statement.group.size() + statement.file.size() + text.size() + package.size() + marker.size() +
                         address.size() + range.local.size() + range.clauses.size() * sizeof(VersionRange::Clause);
    for (const auto& extra : extras) weight += sizeof(std::string) + extra.size();
    return weight;
}

void Allowance::spend_on(const Statement& statement) {
    constexpr std::size_t most_statements = 50'000;
    constexpr std::size_t heaviest_statement = std::size_t{16} << 10;
    constexpr std::size_t most_weight = std::size_t{16} << 20;
    throw_if_interrupted();
    const std::size_t weight = weight_of(statement);
    if (weight > heaviest_statement) throw PastLimit("16 KiB for one requirement");
    if (count_ == most_statements) throw PastLimit(fmt::format("{} requirements in all", most_statements));
    if (weight_ + weight > most_weight) throw PastLimit("16 MiB of requirements in all");
    ++count_;
    weight_ += weight;
}

void Found::add(Statement statement) {
    allowance_.spend_on(statement);
    statements_.push_back(std::move(statement));
}

void Found::add(Statements statements) {
    throw_if_interrupted();
    for (auto& statement : statements) add(std::move(statement));
}

}  // namespace cudaenv
