#include "report/text_report.h"

#include <fmt/core.h>

#include "base/credentials.h"
#include "os/command_line.h"
#include "plan/steps.h"
#include "runner/shell.h"

namespace tensorup {
namespace {

Text plan_words(const Plan& plan) {
    const auto route = plan.route == Route::wheel   ? say("report.wheel", {{"package", plan.package}})
                       : plan.route == Route::conda ? say("plan.from-conda")
                                                    : say("plan.from-source");
    return say("report.plan", {{"version", *plan.tensorflow},
                               {"device", plan.gpu ? say("plan.on-gpu") : say("plan.on-cpu")},
                               {"python", *plan.python},
                               {"route", route}});
}

Text build_words(const SourceBuild& build) {
    const auto with_version = [](const std::string& name, const std::optional<Version>& version) {
        return version ? name + " " + version->text() : name;
    };
    return say("report.build", {{"system", with_version(build.build_system, build.bazel)},
                                {"compiler", with_version(build.compiler, build.compiler_version)},
                                {"flags", join(build.cpu_flags, " ")},
                                {"xla", build.xla ? say("report.on") : say("report.off")}});
}

}  // namespace

Text severity_words(Severity severity) {
    return severity == Severity::error ? say("report.error")
                                       : (severity == Severity::warning ? say("report.warning") : say("report.note"));
}

std::string TextReport::line(const Text& text, std::string_view indent) const {
    return std::string(indent) + hide_passwords(messages_.render(text)) + "\n";
}

std::string TextReport::findings(const Findings& findings, bool numbered) const {
    const std::map<Severity, int> colours = {{Severity::error, 31}, {Severity::warning, 33}, {Severity::note, 36}};
    std::string text;
    for (const auto& finding : findings) {
        const auto colour = colours.at(finding.severity);
        const auto label = messages_.render(severity_words(finding.severity));
        // A full-width colon brings its own space.
        text +=
            (colour_ ? fmt::format("\x1B[1;{}m{}\x1B[0m", colour, label) : label) + (label.ends_with(':') ? " " : "");
        text += line(say("report.finding", {{"summary", finding.summary}, {"cause", finding.cause}}));
        for (const auto& evidence : finding.evidence) {
            const bool with_number = numbered && evidence.line;
            text += line(
                with_number ? say("explain.quote", {{"line", *evidence.line}, {"text", evidence.text}}) : evidence.text,
                "  | ");
        }
        for (const auto& fix : finding.fix) {
            text += line(say("report.fix", {{"fix", fix}}), "  ");
        }
    }
    return text;
}

std::string TextReport::headline(const Plan& plan) const {
    return line(plan.route == Route::none ? say("report.no-plan") : plan_words(plan));
}

std::string TextReport::plan(const Plan& plan) const {
    if (plan.route == Route::none) {
        return headline(plan) + findings(plan.findings);
    }
    std::string text = headline(plan);
    for (size_t i = 0; i < plan.reasons.size(); ++i) {
        text += line(plan.reasons[i], fmt::format("{:>3}. ", i + 1));
    }
    text += plan.build ? line(build_words(*plan.build))
                       : line(say("report.download", {{"megabytes", plan.download_megabytes}}));
    text += plan.alternatives.empty() ? "" : line(say("report.alternatives"));
    for (const auto& alternative : plan.alternatives) {
        text += line(alternative, "  - ");
    }
    auto untold = plan.findings;
    std::erase_if(untold, [&](const Finding& finding) {
        return finding.severity == Severity::note &&
               has(plan.reasons, say("plan.sentence", {{"clause", finding.summary}}));
    });
    return text + findings(untold);
}

std::string TextReport::step_lines(const Steps& steps, Os os, const std::string& indent) const {
    std::string text;
    for (const auto& step : steps) {
        text += line(step.title, indent + "# ");
        text +=
            step.command.folder.empty() ? "" : line("cd " + quote(to_utf8(step.command.folder), shell_of(os)), indent);
        for (const auto& part : step.file ? Strings() : split_lines(command_text(step.command, shell_of(os)))) {
            text += line(part, indent);
        }
        if (!step.otherwise.empty()) {
            text += line(step.otherwise_on.empty() ? say("report.otherwise") : say("report.otherwise-refused"),
                         indent + "# ");
            text += step_lines(step.otherwise, os, indent + "    ");
        }
    }
    return text;
}

std::string TextReport::steps(const Steps& steps, Os os, bool whole) const {
    auto shown = steps;
    for (auto& step : shown) {
        step = whole ? step : Step{step.title, {step.command.arguments}, step.file};
    }
    return steps.empty() ? "" : line(say("report.steps")) + step_lines(shown, os, "  ");
}

std::vector<Text> verification_lines(const Verification& verification) {
    const std::map<std::string, Text> names = {{"sum", say("report.sum")},
                                               {"matmul", say("report.matmul")},
                                               {"convolution", say("report.convolution")},
                                               {"gradient", say("report.gradient")},
                                               {"keras", say("report.keras")},
                                               {"data", "tf.data"},
                                               {"function", "tf.function"},
                                               {"summary", "tf.summary"},
                                               {"xla", "XLA"}};
    std::map<std::string, Text> passed;
    for (const auto& check : verification.checks) {
        if (check.passed) {
            const auto name = names.contains(check.name) ? names.at(check.name) : Text(check.name);
            const auto before = passed.find(check.device);
            passed[check.device] =
                before == passed.end() ? name : say("report.and", {{"first", before->second}, {"second", name}});
        }
    }
    std::vector<Text> lines;
    if (!verification.tensorflow.empty()) {
        const auto what =
            say("report.tensorflow-on", {{"tensorflow", verification.tensorflow}, {"python", verification.python}});
        lines.push_back(has_error(verification.findings) ? say("report.not-verified", {{"what", what}})
                                                         : say("report.verified", {{"what", what}}));
    }
    for (const auto& [device, checks] : passed) {
        lines.push_back(say("report.checks", {{"device", device}, {"checks", checks}}));
    }
    if (verification.ran_cell) {
        lines.push_back(say("report.cell"));
    }
    return lines;
}

std::string TextReport::verification(const Verification& verification) const {
    return section({.lines = verification_lines(verification)});
}

std::string TextReport::next_steps(const Installation& installation) const {
    const auto& layout = installation.layout;
    const auto shell = shell_of(layout.os);
    std::string text;
    if (layout.conda) {
        text = line(say("report.use-conda",
                        {{"python", command_line({layout.python()}, shell)}, {"env", quote(layout.root, shell)}}));
    } else if (layout.os == Os::windows) {
        // As it comes, Windows PowerShell refuses to run any script. The policy changes for that window alone.
        const auto in_powershell = "Set-ExecutionPolicy -Scope Process Bypass -Force; " +
                                   command_line({layout.path({"Scripts", "Activate.ps1"})}, shell);
        const auto in_cmd = batch_command_line({layout.path({"Scripts", "activate.bat"})});
        text = line(say("report.use-python", {{"python", layout.python()}})) +
               line(say("report.use-in-powershell", {{"command", in_powershell}}), "  ") +
               line(say("report.use-in-cmd", {{"command", in_cmd.value_or("")}}), "  ");
    } else {
        text = line(say("report.use", {{"command", command_line({".", layout.path({"bin", "activate"})}, shell)}}));
    }
    if (installation.plan.packages.jupyter) {
        const Strings share = {layout.python(), "-m", "ipykernel", "install", "--user", "--name", kernel_name};
        text += line(say("report.share-kernel", {{"command", command_line(share, shell)}}));
    }
    return text;
}

}  // namespace tensorup
