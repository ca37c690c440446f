#pragma once

#include "solve/constraints.hpp"

namespace cudaenv {

// The question with these values of --with, such as torch=2.7, in place of those that it had. Throws a usage error.
Question asked_with(const Knowledge& knowledge, Question question, const Strings& values);

// The framework of which the user has named a release; null for a word on anything else.
const Value* framework_in(const Knowledge& knowledge, const Statement& word);

// Puts the user's word before the project's lines, and marks those that must yield to it.
void add_users_word(const Knowledge& knowledge, const Question& question, Demands& demands);

}  // namespace cudaenv
