#pragma once

#include "bazel/evaluation.h"

namespace tensorup::bazel {

/// The repository_ctx that a rule's implementation gets. Its files are simulated, its downloads are only written down,
/// and it runs no program.
class Context {
  public:
    Context(Evaluation& evaluation, Repository& repository)
        : evaluation_(evaluation), heap_(evaluation.heap_), disk_(evaluation.disk_), repository_(repository) {}

    static Value as_value(const std::shared_ptr<Context>& context);

    bool ran_program() const { return ran_program_; }

  private:
    std::string root() const { return "/@" + repository_.name; }
    std::string locate(const Value& path) const;
    Value path_value(const std::string& path);
    std::optional<Value> path_field(const std::string& path, const std::string& field);
    Value attributes();
    Value as_labels(const Value& value, int depth = 0);
    Value system();

    Value download(const Arguments& arguments);
    Value download_and_extract(const Arguments& arguments);
    Value note(const Arguments& arguments, size_t place_of_id, std::optional<std::string>& hash);
    Value execute(const Arguments& arguments);
    Value extract(const Arguments& arguments);
    Value file(const Arguments& arguments);
    Value getenv(const Arguments& arguments);
    Value ignore(const Arguments& arguments);
    Value patch(const Arguments& arguments);
    Value path(const Arguments& arguments);
    Value read(const Arguments& arguments);
    Value symlink(const Arguments& arguments);
    Value fill_template(const Arguments& arguments);

    Evaluation& evaluation_;
    starlark::Heap& heap_;
    OverlayFs& disk_;
    Repository& repository_;
    bool ran_program_ = false;
};

}  // namespace tensorup::bazel
