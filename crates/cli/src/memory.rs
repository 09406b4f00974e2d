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

/// Unmaps the executable's code and constants, most of which only starting has read. What is needed again comes back
/// from the page cache.
pub fn release_start_up_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[expect(unsafe_code, reason = "the linker puts only read-only pages of the file between these two symbols")]
    unsafe {
        unsafe extern "C" {
            static __executable_start: u8;
            static etext: u8;
        }
        // The page with the end of the code may hold data too, and is at most this large.
        const LARGEST_PAGE: usize = 64 << 10;
        let (start, end) = (&raw const __executable_start, &raw const etext);
        let length = (end.addr() - start.addr()).saturating_sub(LARGEST_PAGE);
        libc::madvise(start.cast_mut().cast(), length, libc::MADV_DONTNEED);
    }
}
