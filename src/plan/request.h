#pragma once

#include <map>

#include "machine/machine.h"
#include "python/project.h"

namespace tensorup {

enum class Route { wheel, conda, source, none };

std::string_view route_name(Route route);

enum class Device { any, gpu, cpu };

/// An environment that is already there, and so settles the Python.
struct ExistingEnvironment {
    Python python;
    bool conda = false;
    /// The versions of the TensorFlow packages in it, by name.
    std::map<std::string, std::string> tensorflows;
    /// The same of all its packages.
    std::map<std::string, std::string> packages;
};

/// What the user asked for. What is left empty is the planner's to choose.
struct Request {
    Range tensorflow;
    Range python;
    /// A major, or a major and minor.
    std::optional<Version> cuda;
    Device device = Device::any;
    std::optional<Route> route;
    std::string build_system;
    Project project;
    /// The path or URL of a wheel to install in place of an official one.
    std::string wheel;
    bool jupyter = false;
    /// Lets other packages be newer than the proven versions.
    bool newest = false;
    std::optional<ExistingEnvironment> existing;
};

}  // namespace tensorup
