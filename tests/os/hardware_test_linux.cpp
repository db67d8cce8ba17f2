#include "os/hardware.h"
#include "support/support.h"

namespace tensorup {
namespace {

using Hardware = FolderTest;

TEST_F(Hardware, TakesTheLowestLimitOfAllAncestorGroups) {
    write("proc/meminfo", "MemTotal:       67108864 kB\nMemFree: 1 kB\n");
    EXPECT_EQ(system_facts(folder()).memory_mb, 65536);
    write("proc/self/cgroup", "0::/jobs/7\n");
    write("sys/fs/cgroup/jobs/memory.max", "4294967296\n");
    write("sys/fs/cgroup/jobs/7/memory.max", "max\n");
    write("sys/fs/cgroup/jobs/7/cpu.max", "50000 100000\n");
    EXPECT_EQ(system_facts(folder()).memory_mb, 4096);
    EXPECT_EQ(system_facts(folder()).threads, 1);
}

TEST_F(Hardware, ReadsVersionOneGroupsAsAContainerSeesThem) {
    write("proc/meminfo", "MemTotal: 67108864 kB\n");
    write("proc/self/cgroup", "5:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n");
    write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2147483648\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "100000\n");
    write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    EXPECT_EQ(system_facts(folder()).memory_mb, 2048);
    EXPECT_EQ(system_facts(folder()).threads, 1);
}

TEST_F(Hardware, KnowsWslByItsKernel) {
    write("proc/sys/kernel/osrelease", "5.15.167.4-microsoft-standard-WSL2\n");
    EXPECT_TRUE(system_facts(folder()).wsl);
    write("proc/sys/kernel/osrelease", "6.1.0-13-amd64\n");
    EXPECT_FALSE(system_facts(folder()).wsl);
}

TEST_F(Hardware, SeesNvidiaCardsButNotTheirSoundDevices) {
    EXPECT_FALSE(nvidia_cards(folder()));
    const auto plug_in = [&](const std::string& slot, const char* vendor, const char* device, const char* kind) {
        write("sys/bus/pci/devices/" + slot + "/vendor", vendor);
        write("sys/bus/pci/devices/" + slot + "/device", device);
        write("sys/bus/pci/devices/" + slot + "/class", kind);
    };
    plug_in("00.0", "0x8086\n", "0x4692\n", "0x030000\n");
    plug_in("01.0", "0x10de\n", "0x2503\n", "0x030000\n");
    plug_in("01.1", "0x10de\n", "0x228e\n", "0x040300\n");
    plug_in("02.0", "0x10de\n", "0x2d04\n", "0x030200\n");
    write("usr/share/misc/pci.ids",
          "#\n10de  NVIDIA\n\t2503  GA106 [GeForce RTX 3060]\n10df  Other\n\t2d04  Not ours\n");
    const auto cards = nvidia_cards(folder()).value();
    ASSERT_EQ(cards.size(), 2);
    EXPECT_EQ(cards[0].name, "GeForce RTX 3060");
    EXPECT_EQ(cards[1].device, 0x2d04);
    EXPECT_EQ(cards[1].name, "");
}

TEST_F(Hardware, ReadsTheKernelsDriverVersion) {
    EXPECT_FALSE(loaded_driver_version(folder()));
    write("proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  470.256.02  Thu May  2\n");
    EXPECT_EQ(loaded_driver_version(folder())->text(), "470.256.02");
}

}  // namespace
}  // namespace tensorup
