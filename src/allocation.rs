//! Advice to the allocator and the system about large buffers.

/// An empty vector with room for `capacity` items, on huge pages where the system offers them:
/// rays jump about a large tree, and with small pages most jumps miss the TLB.
#[cfg_attr(target_os = "linux", expect(unsafe_code))]
pub fn vec_on_huge_pages<T>(capacity: usize) -> Vec<T> {
    let items = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let first = items.as_ptr().cast::<u8>();
        let skipped = first.addr().next_multiple_of(HUGE_PAGE) - first.addr();
        let length = (capacity * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within the vector's allocation, and the advice changes no contents.
            unsafe { libc::madvise(first.wrapping_add(skipped).cast_mut().cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
    items
}

/// Has glibc give large buffers back when they are freed. By default it keeps those of up to 32 MiB, which is a plane
/// of a 4K image, and its heaps then fragment.
#[cfg(feature = "cli")]
#[cfg_attr(all(target_os = "linux", target_env = "gnu"), expect(unsafe_code))]
pub fn release_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets parameters of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 8 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 16 << 20);
    }
}
