#include "plan/steps.h"

#include <nlohmann/json.hpp>

#include "messages/step.h"
#include "os/secrets.h"
#include "plan/python_choice.h"
#include "python/package_set.h"

namespace tensorup {
namespace {

/// What uv says of old wheels, old packaging and certificates that pip still takes.
Strings too_strict_for_uv() {
    return {"The wheel is invalid",    "Failed to parse metadata",  "has invalid metadata",
            "invalid package format",  "Failed to extract archive", "is not supported. Please use Python",
            "invalid peer certificate"};
}

/// Before 3.7.2 a venv on Windows holds a copy of python.exe, and the one that uv makes from it to build a package does
/// not start.
bool lacks_venv_launcher(const Plan& plan) {
    return plan.os == Os::windows && *plan.python < Version("3.7.2") && plan.python->text() != "3.7";
}

class StepWriter {
  public:
    StepWriter(const Plan& plan, const std::string& root, const std::optional<ExistingEnvironment>& existing,
               const Installers& installers, const Catalog& catalog)
        : plan_(plan),
          existing_(existing),
          installers_(installers),
          catalog_(catalog),
          layout_{plan.os, root, existing ? existing->conda : makes_conda_environment(plan)},
          uv_(installers.use_uv && uv_supports(*plan.python) && !lacks_venv_launcher(plan)) {}

    Steps write() {
        remove_other_tensorflows();
        if (layout_.conda) {
            fill_conda_environment();
        } else if (!existing_) {
            make_venv();
        }
        // Before pip runs, which would otherwise follow the constraints for the TensorFlow that was there.
        for (const auto& file : guard_files(plan_, layout_, installers_.guards)) {
            steps_.push_back({.title = msg::step::write({.path = file.path}), .file = file});
        }
        install_pip_packages();
        provide_cuda();
        add_kernel();
        return steps_;
    }

    Steps write_exact(const Strings& pins, Reinstall reinstall) {
        Strings what = {"--no-deps"};
        if (reinstall == Reinstall::yes) {
            append(what, Strings{"--force-reinstall", "--no-cache-dir"});
        }
        append(what, pins);
        const auto title = msg::step::exact({.packages = join(pins, " ")});
        auto by_pip = pip_install(title, what);
        // These versions were installed a moment ago, whatever pip's constraints say of them.
        by_pip.command.variables["PIP_CONSTRAINT"] = plan_.os == Os::windows ? "nul" : "/dev/null";
        list_file("sources.txt", installers_.uv.option_lines);
        steps_.push_back(uv_ ? uv_install(title, what) : by_pip);
        return steps_;
    }

  private:
    static Step file_step(const std::string& path, std::string content) {
        return {.title = msg::step::write({.path = path}), .file = FileToWrite{path, std::move(content)}};
    }

    Step uv_step(Text title, Strings arguments) const {
        arguments.insert(arguments.begin(), "uv");
        return {std::move(title), {arguments, installers_.uv.variables}};
    }

    Step changing_packages(Step step) const {
        step.changes_packages = true;
        // uv's lock, the folders that uv and pip work in, and setuptools' list of editable packages.
        step.writes = {layout_.path({".lock"}), site_file(".tmp"), site_file("~"), site_file("easy-install.pth")};
        return step;
    }

    Strings venv_files() const {
        Strings paths = {site_file("_virtualenv"), layout_.path({plan_.os == Os::windows ? "Scripts" : "bin", ""})};
        for (const char* name : {"pyvenv.cfg", "lib64", ".gitignore", "CACHEDIR.TAG"}) {
            paths.push_back(layout_.path({name}));
        }
        return paths;
    }

    Step python_step(Text title, const Strings& arguments) const {
        Step step{std::move(title), {{layout_.python()}, installers_.pip.variables}};
        append(step.command.arguments, arguments);
        return step;
    }

    Step conda_step(Text title, const std::string& verb, const std::string& prefix, const Strings& specs) const {
        Step step{std::move(title),
                  {{"micromamba", verb, "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"},
                   installers_.micromamba}};
        if (plan_.os == Os::windows) {
            step.command.arguments.emplace_back("--no-shortcuts");
        }
        append(step.command.arguments, specs);
        step.changes_packages = prefix == layout_.root;
        step.writes = {step.changes_packages ? layout_.path({"conda-meta"}) : prefix};
        // The solver asks the driver which CUDA it serves, and a login node has none. The plan has settled that.
        if (plan_.cuda) {
            step.command.variables["CONDA_OVERRIDE_CUDA"] = plan_.cuda->text();
        }
        return step;
    }

    std::string python_spec() const { return "python=" + plan_.python->text(); }

    void remove_other_tensorflows() {
        Strings installed;
        bool has_rival = false;
        for (const auto& [name, version] : existing_ ? existing_->tensorflows : std::map<std::string, std::string>()) {
            // Windows wheels of some releases pull in the tensorflow-intel of their own version.
            const bool belongs =
                name == plan_.package || (name == "tensorflow-intel" && Version::parse(version) == plan_.tensorflow);
            has_rival = has_rival || !belongs || plan_.packages.reinstall || plan_.route != Route::wheel;
            installed.push_back(name);
        }
        if (!has_rival) {
            return;
        }
        // They share their files, so removing one breaks the others: all go.
        const auto title = msg::step::uninstall({.packages = join(installed, ", ")});
        steps_.push_back(uv_ ? uv_step(title, {"pip", "uninstall", "--python", layout_.python()})
                             : python_step(title, {"-m", "pip", "uninstall", "--yes"}));
        append(steps_.back().command.arguments, installed);
        steps_.back() = changing_packages(steps_.back());
    }

    /// A pin bounds a package, and does not install it. Each is one clause, since commas stand between them.
    Strings conda_pins() const {
        auto pins = ceiling_lines(plan_.packages.ceilings);
        for (const auto& known : plan_.packages.known_breaks) {
            const auto bound = parse_requirement(known.bound).value_or(Requirement());
            for (const auto& clause : split(bound.specifier, ",")) {
                pins.push_back(bound.name + clause);
            }
        }
        return pins;
    }

    void fill_conda_environment() {
        auto specs = plan_.packages.conda;
        if (!existing_) {
            // `create` would empty the folder, and the lock with it. This file makes it a conda environment already.
            steps_.push_back(file_step(layout_.path({"conda-meta", "history"}), ""));
            specs.insert(specs.begin(), {python_spec(), "pip"});
        }
        if (!specs.empty()) {
            steps_.push_back(conda_step(msg::step::conda(), "install", layout_.root, specs));
            if (const auto pins = conda_pins(); !pins.empty()) {
                steps_.back().command.variables["MAMBA_PINNED_PACKAGES"] = join(pins, ",");
            }
        }
    }

    Step venv_from(const std::string& python) const {
        const auto title = msg::step::venv({.python = *plan_.python});
        if (!uv_) {
            // It brings pip and setuptools.
            return {.title = title,
                    .command = {{python, "-m", "venv", layout_.root}},
                    .writes = venv_files(),
                    .changes_packages = true};
        }
        auto step = uv_step(title, {"venv", "--no-project", "--allow-existing", "--python", python, layout_.root});
        step.writes = venv_files();
        return step;
    }

    /// conda's Python for Windows finds the DLLs of ssl and sqlite3 on PATH, where only activating conda puts them.
    Steps reach_conda_dlls() const {
        const auto* line =
            R"(import os, sys; os.environ["PATH"] = os.path.join(sys.base_prefix, "Library", "bin") + ";" + os.environ.get("PATH", ""))";
        return plan_.os == Os::windows ? Steps{file_step(site_file("_tensorup_conda.pth"), std::string(line) + "\n")}
                                       : Steps();
    }

    std::string site_file(const std::string& name) const {
        return Layout{plan_.os, layout_.site_packages(*plan_.python)}.path({name});
    }

    void make_venv() {
        if (!plan_.supplies_python) {
            const auto by_name = plan_.os == Os::windows ? "python" : "python" + plan_.python->series().text();
            steps_.push_back(venv_from(plan_.python_path.empty() ? by_name : plan_.python_path));
            if (plan_.python_from_conda) {
                append(steps_, reach_conda_dlls());
            }
            return;
        }
        // A supplied Python lives inside the environment, which then depends on no cache and goes with its folder.
        const Layout base{plan_.os, layout_.path({"lib", "tensorup-python"}), true};
        Steps from_conda = {
            conda_step(msg::step::conda_python({.python = *plan_.python}), "create", base.root, {python_spec()}),
            venv_from(base.python())};
        append(from_conda, reach_conda_dlls());
        if (!uv_ || *plan_.python < Version("3.8")) {
            append(steps_, from_conda);
            return;
        }
        auto from_uv = venv_from(plan_.python->text());
        from_uv.title = msg::step::uv_python({.python = *plan_.python});
        from_uv.command.arguments.insert(from_uv.command.arguments.begin() + 2, "--managed-python");
        from_uv.command.variables["UV_PYTHON_INSTALL_DIR"] = layout_.path({"lib", "tensorup-uv-python"});
        from_uv.writes.push_back(layout_.path({"lib", "tensorup-uv-python"}));
        from_uv.otherwise = from_conda;
        steps_.push_back(from_uv);
    }

    /// Writes `lines` to a file of ours, and gives its path. No lines need no file.
    std::string list_file(const char* name, const Strings& lines) {
        if (lines.empty()) {
            return "";
        }
        // Unless told, pip reads it in the system's code page.
        const auto text = join(lines, "\n") + "\n";
        steps_.push_back(file_step(layout_.own_file(name), is_ascii(text) ? text : "# coding: utf-8\n" + text));
        return layout_.own_file(name);
    }

    /// Older versions of uv split the name of such a file at its spaces.
    static Strings file_option(const char* option, const std::string& path) {
        return path.empty() ? Strings() : Strings{option, contains(path, " ") ? as_url(path) : path};
    }

    Step pip_install(const Text& title, const Strings& what) const {
        auto step = python_step(title, {"-m", "pip", "install", "--disable-pip-version-check", "--no-input"});
        append(step.command.arguments, installers_.pip.arguments);
        for (const auto& word : what) {
            const bool names_list = step.command.arguments.back() == "--constraint";
            step.command.arguments.push_back(names_list ? url_for_pip(word, *plan_.python) : word);
        }
        return changing_packages(step);
    }

    Step uv_install(const Text& title, const Strings& what) const {
        auto step = uv_step(title, {"pip", "install", "--python", layout_.python()});
        if (!installers_.uv.option_lines.empty()) {
            append(step.command.arguments, {"--requirement", layout_.own_file("sources.txt")});
        }
        append(step.command.arguments, installers_.uv.arguments);
        append(step.command.arguments, what);
        return changing_packages(step);
    }

    /// The arguments that uv and pip share.
    Strings install_arguments(const std::string& ceilings) {
        const auto& packages = plan_.packages;
        Strings what;
        // uv before 0.9.19 takes no list with commas.
        for (const auto* names : {&catalog_.wheels_only, &packages.wheels_only}) {
            for (const auto& name : *names) {
                what.push_back("--only-binary=" + name);
            }
        }
        auto constraints = packages.constraints;
        for (const auto& known : packages.known_breaks) {
            constraints.push_back(known.bound);
        }
        auto listed = packages.project;
        Strings named;
        for (const auto& requirement : packages.pip) {
            (has_secrets(requirement) ? listed : named).push_back(requirement);
        }
        if (const auto file = list_file("requirements.txt", listed); !file.empty()) {
            append(what, {"--requirement", file});
        }
        append(what, file_option("--constraint", list_file("constraints.txt", constraints)));
        append(what, file_option("--constraint", ceilings));
        if (packages.upgrade && plan_.route == Route::wheel) {
            what.emplace_back("--upgrade");
        }
        append(what, named);
        append(what, packages.optional);
        return what;
    }

    Text install_title() const {
        if (plan_.packages.title) {
            return *plan_.packages.title;
        }
        if (plan_.keeps_tensorflow) {
            return msg::step::repair();
        }
        if (plan_.route == Route::wheel) {
            return msg::step::install({.package = plan_.package, .version = *plan_.tensorflow});
        }
        return msg::step::install_project();
    }

    void install_pip_packages() {
        const auto& packages = plan_.packages;
        if (packages.pip.empty() && packages.project.empty()) {
            return;
        }
        // On the conda route the ceilings have conda's names, and conda has settled those packages.
        const auto ceilings =
            list_file("proven.txt", plan_.route == Route::conda ? Strings() : ceiling_lines(packages.ceilings));
        const auto what = install_arguments(ceilings);
        const auto title = install_title();
        auto pip_itself = file_option("--constraint", ceilings);
        pip_itself.emplace_back("pip");
        if (!uv_) {
            if (!existing_) {
                // The pip that came with an old Python does not know today's platform tags. Without wheel it
                // installs a source package in an older way, which fails on a path outside the system's code page.
                append(pip_itself, {"wheel", "--upgrade"});
                steps_.push_back(pip_install(msg::step::pip(), pip_itself));
                steps_.back().optional = true;
            } else if (uv_supports(*plan_.python)) {
                // An environment that uv made has no pip.
                steps_.push_back(python_step(msg::step::pip(), {"-c", "import pip"}));
                steps_.back().otherwise = {ensure_pip()};
                steps_.back().optional = true;
            }
            steps_.push_back(pip_install(title, what));
            return;
        }
        list_file("sources.txt", installers_.uv.option_lines);
        // Without a pip of its own, `pip` in the activated environment would be the system's.
        auto add_pip = uv_install(msg::step::pip(), pip_itself);
        add_pip.otherwise = {ensure_pip()};
        add_pip.optional = true;

        // A package that depends on `tensorflow` must not bring it in on top of the planned one.
        const bool guards_name = (!packages.project.empty() || plan_.keeps_tensorflow) && plan_.package != "tensorflow";
        const auto overrides = guards_name ? Strings{"tensorflow ; sys_platform == 'none'"} : Strings();
        auto for_uv = file_option("--overrides", list_file("overrides.txt", overrides));
        // Old releases need a few packages that have no wheel, and a new setuptools may not build them.
        append(for_uv, file_option("--build-constraint", list_file("build-tools.txt", build_tool_ceilings())));
        append(for_uv, what);
        steps_.push_back(uv_install(title, for_uv));
        steps_.back().otherwise = {add_pip, pip_install(title, what)};
        steps_.back().otherwise_on = too_strict_for_uv();
        if (!existing_ && !layout_.conda) {
            steps_.push_back(add_pip);
        }
    }

    Step ensure_pip() const {
        return changing_packages(python_step(msg::step::pip(), {"-m", "ensurepip", "--default-pip"}));
    }

    Strings build_tool_ceilings() const {
        auto ceilings = plan_.packages.ceilings;
        std::erase_if(ceilings, [](const auto& one) {
            // Some releases run only with an older setuptools than any package can be built with.
            const bool is_too_old = one.first == "setuptools" && is_newer("40.8", one.second);
            return is_too_old || !has(Strings{"packaging", "setuptools", "wheel"}, one.first);
        });
        return ceiling_lines(ceilings);
    }

    void provide_cuda() {
        if (!plan_.packages.conda_cuda.empty()) {
            steps_.push_back(conda_step(msg::step::cuda({.cuda = *plan_.cuda, .cudnn = *plan_.cudnn}), "create",
                                        layout_.cuda_prefix(), plan_.packages.conda_cuda));
        }
        if (plan_.packages.cuda_hook) {
            if (plan_.os == Os::windows) {
                // Also when empty, so that a list from an earlier install goes.
                steps_.push_back(
                    file_step(layout_.cuda_folders_file(), join(plan_.packages.cuda_folders, "\n") + "\n"));
            }
            steps_.push_back(file_step(site_file("_tensorup_cuda.py"), catalog_.scripts.at("cuda_hook.py")));
            steps_.push_back(file_step(site_file("_tensorup_cuda.pth"), "import _tensorup_cuda\n"));
        }
    }

    void add_kernel() {
        if (plan_.packages.jupyter) {
            steps_.push_back(
                python_step(msg::step::kernel(), {"-m", "ipykernel", "install", "--sys-prefix", "--name", kernel_name,
                                                  "--display-name", "TensorFlow " + plan_.tensorflow->text()}));
            steps_.back().command.variables["IPYTHONDIR"] = layout_.own_file("ipython");
            steps_.back().writes = {layout_.own_file("ipython"),
                                    layout_.path({"share", "jupyter", "kernels", kernel_name, ""})};
            // A broken package then shows in the verification, which can find out which it is.
            const nlohmann::json kernel = {
                {"argv", Strings{layout_.python(), "-m", "ipykernel_launcher", "-f", "{connection_file}"}},
                {"display_name", "TensorFlow " + plan_.tensorflow->text()},
                {"language", "python"}};
            steps_.back().otherwise = {
                file_step(layout_.path({"share", "jupyter", "kernels", kernel_name, "kernel.json"}),
                          kernel.dump(1, ' ', false, nlohmann::json::error_handler_t::replace))};
        }
    }

    const Plan& plan_;
    const std::optional<ExistingEnvironment>& existing_;
    const Installers& installers_;
    const Catalog& catalog_;
    Layout layout_;
    bool uv_;
    Steps steps_;
};

}  // namespace

bool makes_conda_environment(const Plan& plan) {
    return !plan.packages.conda.empty() || (plan.python && !uv_supports(*plan.python));
}

Steps install_steps(const Plan& plan, const std::string& root, const std::optional<ExistingEnvironment>& existing,
                    const Installers& installers, const Catalog& catalog) {
    const bool prebuilt = plan.route == Route::wheel || plan.route == Route::conda;
    return prebuilt ? StepWriter(plan, root, existing, installers, catalog).write() : Steps();
}

Steps exact_install_steps(const Plan& plan, const Layout& layout, const Strings& pins, Reinstall reinstall,
                          const Installers& installers, const Catalog& catalog) {
    const std::optional existing = ExistingEnvironment{.conda = layout.conda};
    return StepWriter(plan, layout.root, existing, installers, catalog).write_exact(pins, reinstall);
}

}  // namespace tensorup
