// Prints abseil's local time zone, and its offset in 2001. One unit compiles quickest.

#include <cstdio>

#include "absl/time/internal/cctz/src/time_zone_fixed.cc"
#include "absl/time/internal/cctz/src/time_zone_if.cc"
#include "absl/time/internal/cctz/src/time_zone_impl.cc"
#include "absl/time/internal/cctz/src/time_zone_info.cc"
#include "absl/time/internal/cctz/src/time_zone_libc.cc"
#include "absl/time/internal/cctz/src/time_zone_lookup.cc"
#define kDigits kPosixDigits  // time_zone_fixed.cc has one too.
#include "absl/time/internal/cctz/src/time_zone_posix.cc"
#include "absl/time/internal/cctz/src/zone_info_source.cc"

int main() {
    auto zone = absl::time_internal::cctz::local_time_zone();
    auto moment = std::chrono::system_clock::from_time_t(1000000000);
    std::printf("%s %d\n", zone.name().c_str(), zone.lookup(moment).offset);
}
