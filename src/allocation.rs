//! The command's allocator, and its handling of large buffers.

/// Has glibc give large buffers back when they are freed. By default it keeps those of up to 32 MiB, which is a plane
/// of a 4K image, and its heaps then fragment.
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
pub struct Allocator;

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
