#include "env/snapshot/extensions.h"

#include "binary/binary.h"
#include "os/mapped_file.h"

namespace tensorup {
namespace {

fs::path extension_in(const std::vector<fs::path>& folders, const Strings& names,
                      const std::optional<Version>& python) {
    fs::path found;
    for (const auto& folder : folders) {
        for (const auto& file : list_folder(folder)) {
            const auto name = to_utf8(file.filename());
            if (has(names, name.substr(0, name.find('.'))) && (name.ends_with(".so") || name.ends_with(".pyd")) &&
                (found.empty() || !is_named_for(found, python))) {
                found = file;
            }
        }
    }
    return found;
}

}  // namespace

fs::path tensorflow_extension(const fs::path& package, const std::optional<Version>& python) {
    return extension_in({package / "python"}, {"_pywrap_tensorflow_internal", "_pywrap_tensorflow"}, python);
}

fs::path numpy_extension(const fs::path& package, const std::optional<Version>& python) {
    return extension_in({package / "_core", package / "core"}, {"_multiarray_umath", "multiarray"}, python);
}

bool is_named_for(const fs::path& extension, const std::optional<Version>& python) {
    const auto tag = replace_all(to_utf8(extension.stem().extension()), ".cpython-", ".cp");
    if (!python || !tag.starts_with(".cp")) {
        return true;
    }
    return tag.substr(3, tag.find_first_not_of("0123456789", 3) - 3) == replace_all(python->series().text(), ".", "");
}

std::optional<std::string> arch_of(const fs::path& file) {
    const auto binary = MappedFile::open(file).and_then([](const MappedFile& m) { return read_binary(m.bytes(), ""); });
    return binary ? std::optional(binary->arch) : std::nullopt;
}

}  // namespace tensorup
