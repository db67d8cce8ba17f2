#pragma once

#include "download/download.h"

namespace tensorup {

/// The getting of one file from its several addresses; private to this layer. The caller holds its lock.
///
/// Addresses are tried in rounds, with a growing wait between rounds that gain nothing. What has come so far is kept
/// in `partial`, also for the next run, and any address may continue it. An answer that starts from the first byte
/// goes into a second file, so that a log-in page does not cost the bytes already there.
class Transfer {
  public:
    Transfer(Downloader& downloader, HttpSession& session, const Wanted& wanted, fs::path partial);

    /// Puts the file into the cache, and gives its hash.
    Result<std::string> run();

  private:
    struct Address {
        std::string url;
        /// Answers that are unlikely to change, such as 404. It is dropped at the second.
        int refusals = 0;
        bool sent_wrong_content = false;
        bool may_resume = true;
        Text answer;
    };

    /// The hash, once the file is in. Only the disk and Ctrl-C make these fail.
    using Attempt = Result<std::optional<std::string>>;

    Attempt try_round();
    Attempt try_address(Address& address);
    Attempt try_local(Address& address);
    Result<HttpReply> receive(const Address& address, fs::path& written);
    Attempt judge(Address& address, const fs::path& file, bool was_resumed);
    void note_failure(Address& address, const HttpReply& reply);
    bool is_worth_another_round();
    Finding failure() const;

    Downloader& downloader_;
    HttpSession& session_;
    const Wanted& wanted_;
    fs::path partial_;
    fs::path fresh_;
    std::vector<Address> addresses_;
    std::chrono::seconds patience_;
    std::chrono::seconds asked_wait_{0};
    bool too_large_ = false;
    std::optional<Text> trouble_;
};

}  // namespace tensorup
