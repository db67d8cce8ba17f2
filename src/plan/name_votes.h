#pragma once

#include "project/codebase.h"

namespace tensorup {

/// A TensorFlow and a Keras, by their positions in the index of names.
struct ApiVersion {
    size_t tensorflow = 0;
    size_t keras = 0;
    /// The TensorFlow whose tf.keras it has, which tf-keras makes an older one.
    size_t tf_keras = 0;
};

/// A name or keyword of the project that only some releases have.
struct VersionedUse {
    const SourceFile* file = nullptr;
    const Use* use = nullptr;
    /// As far as the index knows it.
    std::string name;
    NameIndex::Releases releases;

    bool is_in(const ApiVersion& api) const;
    Origin origin() const { return file->at(use->line); }

    /// "tf.keras.optimizers.Adam(lr=)"
    std::string shown() const;
    /// "TensorFlow 1.0 to 1.15"
    Text releases_words(const NameIndex& index) const;
};

/// How well each release fits the TensorFlow and Keras names of a project's code.
class NameVotes {
  public:
    /// A name that none of the `offered` has says nothing about which to take.
    NameVotes(const Codebase& codebase, const NameIndex& index, const std::vector<ApiVersion>& offered);

    /// About the share of the code that would fail: 0 for none, and 1 or more for all.
    double misfit(const ApiVersion& api) const;

    /// Those of the main files, in order.
    std::vector<VersionedUse> missing_in(const ApiVersion& api) const;

    /// The first use that `chosen` has and `other` lacks, from a main file if there is one.
    std::optional<VersionedUse> against(const ApiVersion& other, const ApiVersion& chosen) const;

  private:
    struct FileVotes {
        double weight = 0;
        std::vector<VersionedUse> uses;
    };

    std::vector<FileVotes> files_;
    std::vector<VersionedUse> in_no_release_;
    double total_weight_ = 0;
};

}  // namespace tensorup
