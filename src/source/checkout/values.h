#pragma once

#include "catalog/recipe_names.h"
#include "catalog/recipes.h"
#include "runner/step.h"

namespace tensorup {

/// What is known about one build, as named lists of words, and the recipes read in that light. docs/recipes.md gives
/// the forms of conditions and placeholders. A value is put into a word once and never read again, so it stays text.
class BuildValues {
  public:
    /// An empty word is an empty list.
    void set(RecipeName name, const std::string& word);
    void set_list(RecipeName name, Strings words) { lists_[name.text()] = std::move(words); }
    void mark(RecipeName name, bool is_so) { set(name, is_so ? "yes" : ""); }

    const Strings& list(RecipeName name) const;
    std::string word(RecipeName name) const { return join(list(name), " "); }
    bool is(RecipeName name) const { return !list(name).empty(); }
    long long number(RecipeName name) const { return parse_integer(word(name)).value_or(0); }

    bool hold(const Conditions& conditions) const;
    Strings fill(const Strings& patterns) const;
    std::string fill(const std::string& pattern) const { return join(fill(Strings{pattern}), " "); }

    /// A sentence of the recipes, which can be translated.
    Text sentence(const std::string& english) const;

    /// These values and all that the recipes add to them.
    BuildValues with(const Recipes& recipes) const;

    /// The variables of every command.
    Variables variables() const;
    Step step(const Recipes::Action& action) const;
    Steps steps(const Recipes& recipes, std::string_view stage) const;

  private:
    Strings fill_word(const std::string& pattern) const;

    std::map<std::string, Strings> lists_;
};

}  // namespace tensorup
