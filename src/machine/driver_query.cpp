#include "machine/driver_query.h"

#include <array>
#include <string>

#include "os/library.h"

namespace tensorup {
namespace {

// From nvml.h and cuda.h.
constexpr int nvml_driver_not_loaded = 9;
constexpr int nvml_version_mismatch = 18;
constexpr int cuda_stub_library = 34;
constexpr int cuda_no_device = 100;
constexpr int cuda_driver_mismatch = 803;
constexpr int cuda_compatibility_not_supported = 804;
constexpr int attribute_capability_major = 75;
constexpr int attribute_capability_minor = 76;

constexpr unsigned name_size = 255;

struct Device {
    std::array<char, name_size + 1> name{};
    int major = 0;
    int minor = 0;
    unsigned long long bytes = 0;
};

void write_device(std::ostream& out, const Device& device) {
    out << "gpu " << device.major << '.' << device.minor << ' ' << (device.bytes >> 20U) << ' ' << device.name.data()
        << std::endl;
}

/// NVML is asked first: it starts faster, knows the driver's version, and sees past CUDA_VISIBLE_DEVICES.
int query_nvml(std::ostream& out) {
    const DriverLibrary nvml(DriverLibrary::Kind::management);
    if (const int status = nvml.is_loaded() ? nvml.call("nvmlInit_v2") : nvml_driver_not_loaded; status != 0) {
        return status;
    }
    std::array<char, name_size + 1> version{};
    if (nvml.call("nvmlSystemGetDriverVersion", version.data(), name_size) == 0) {
        out << "driver " << version.data() << std::endl;
    }
    unsigned count = 0;
    const int status = nvml.call("nvmlDeviceGetCount_v2", &count);
    for (unsigned i = 0; i < count; ++i) {
        void* handle = nullptr;
        // A batch scheduler refuses the handles of other jobs' GPUs.
        if (nvml.call("nvmlDeviceGetHandleByIndex_v2", i, &handle) == 0) {
            Device device;
            std::array<unsigned long long, 3> total_free_used{};
            nvml.call("nvmlDeviceGetName", handle, device.name.data(), name_size);
            nvml.call("nvmlDeviceGetCudaComputeCapability", handle, &device.major, &device.minor);
            nvml.call("nvmlDeviceGetMemoryInfo", handle, total_free_used.data());
            device.bytes = total_free_used[0];
            write_device(out, device);
        }
    }
    return status;
}

int query_cuda(std::ostream& out) {
    const DriverLibrary cuda(DriverLibrary::Kind::cuda);
    if (const int status = cuda.is_loaded() ? cuda.call("cuInit", 0U) : cuda_no_device; status != 0) {
        return status;
    }
    if (int level = 0; cuda.call("cuDriverGetVersion", &level) == 0) {
        out << "cuda " << level / 1000 << '.' << level % 1000 / 10 << std::endl;
    }
    int count = 0;
    const int status = cuda.call("cuDeviceGetCount", &count);
    for (int i = 0; i < count; ++i) {
        if (int handle = 0; cuda.call("cuDeviceGet", &handle, i) == 0) {
            Device device;
            cuda.call("cuDeviceGetName", device.name.data(), static_cast<int>(name_size), handle);
            cuda.call("cuDeviceGetAttribute", &device.major, attribute_capability_major, handle);
            cuda.call("cuDeviceGetAttribute", &device.minor, attribute_capability_minor, handle);
            cuda.call("cuDeviceTotalMem_v2", &device.bytes, handle);
            write_device(out, device);
        }
    }
    return status;
}

std::string verdict(std::ostream& out) {
    const int nvml = query_nvml(out);
    if (nvml == 0 || nvml == nvml_version_mismatch) {
        return nvml == 0 ? "ok" : "mismatch";
    }
    switch (const int cuda = query_cuda(out)) {
        case 0:
            return "ok";
        case cuda_driver_mismatch:
        case cuda_compatibility_not_supported:
            return "mismatch";
        case cuda_no_device:
        case cuda_stub_library:
            return nvml == nvml_driver_not_loaded ? "absent" : "failed NVML error " + std::to_string(nvml);
        default:
            return "failed CUDA error " + std::to_string(cuda);
    }
}

}  // namespace

void query_driver(std::ostream& out) {
    const auto last_line = verdict(out);
    out << last_line << std::endl;
}

}  // namespace tensorup
