//! Keeps a process that runs for days as small as it began.

/// glibc takes each large block that is freed as a reason to pool blocks of that size, and never trims the pools of
/// other threads. Fixed thresholds make it return them to the system.
pub fn return_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "mallopt only sets a number, under the allocator's lock")]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 << 20);
    }
}
