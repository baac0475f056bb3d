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

/// The system's allocator. Once [`Self::exit_when_exhausted`] has been called, a request that fails ends the process
/// with a message and the status 2, rather than an abort: a damaged count in a file can make another crate ask for any size.
#[cfg(feature = "cli")]
pub struct Allocator;

#[cfg(feature = "cli")]
mod exhaustion {
    use super::Allocator;
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::io::Write;
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static EXITS: AtomicBool = AtomicBool::new(false);

    impl Allocator {
        pub(crate) fn exit_when_exhausted() {
            EXITS.store(true, Relaxed);
        }
    }

    #[inline(always)]
    fn checked(memory: *mut u8, bytes: usize) -> *mut u8 {
        if memory.is_null() {
            exhausted(bytes);
        }
        memory
    }

    #[cold]
    fn exhausted(bytes: usize) {
        if EXITS.swap(false, Relaxed) {
            let fix = "a file may be damaged; if not, use a smaller scene or --size";
            let _ = writeln!(std::io::stderr(), "error: there is no memory for {bytes} more bytes\n  fix: {fix}");
            std::process::exit(2);
        }
    }

    // SAFETY: every request goes unchanged to the system's allocator, and its answer is returned unchanged.
    #[expect(unsafe_code)]
    unsafe impl GlobalAlloc for Allocator {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            checked(unsafe { System.alloc(layout) }, layout.size())
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
        }

        unsafe fn realloc(&self, memory: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
            checked(unsafe { System.realloc(memory, layout, bytes) }, bytes)
        }

        unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
            unsafe { System.dealloc(memory, layout) }
        }
    }
}
