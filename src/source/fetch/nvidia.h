#pragma once

#include "download/download.h"
#include "source/checkout/platform.h"

namespace tensorup {

struct NvidiaRequest {
    /// "cuda", "cudnn" or another folder of NVIDIA's server.
    std::string product;
    /// As in the name of NVIDIA's list: 12.5.1.
    std::string version;
    /// Such as cuda_nvcc. With none, all that a build can need.
    Strings components;
    /// For a product that comes for several versions of CUDA. With none, the newest.
    std::optional<Version> cuda;
};

/// Reads PRODUCT=VERSION or PRODUCT/COMPONENT=VERSION. Fails with bad-input.
Result<NvidiaRequest> parse_nvidia_request(const std::string& text);

/// Gets NVIDIA's list, and gives the archives in it for the Downloader to get and unpack_archive to unpack. Each has
/// one folder at its top. Fails with bad-input when the list has none for this platform.
Result<std::vector<Archive>> nvidia_archives(const NvidiaRequest& request, const FetchPlatform& platform,
                                             Downloader& downloader, const FetchKnowledge& knowledge);

}  // namespace tensorup
