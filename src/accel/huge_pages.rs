//! Storage for a tree's nodes and leaves.

use crate::parallel;
use std::alloc::{Layout, alloc, dealloc, handle_alloc_error};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

const HUGE_PAGE: usize = 2 << 20;

/// A slice on huge pages, where the system offers them: rays jump about a large tree, and with small pages most jumps
/// miss the TLB. A `Vec` cannot be aligned to one, which would leave megabytes at its start on small pages.
pub struct HugePageSlice<T: Copy> {
    items: NonNull<[T]>,
    layout: Layout,
}

#[expect(unsafe_code)]
impl<T: Copy + Send> HugePageSlice<T> {
    /// `value(index)` for each index below `count`, in parallel.
    pub fn tabulate(count: usize, value: impl Fn(usize) -> T + Sync) -> Self {
        let bytes = count.saturating_mul(size_of::<T>()).max(1);
        let alignment = if bytes < HUGE_PAGE { align_of::<T>() } else { HUGE_PAGE };
        let layout = Layout::from_size_align(bytes, alignment).expect("a tree is smaller than the address space");
        // SAFETY: the size is not zero.
        let first = NonNull::new(unsafe { alloc(layout) }).unwrap_or_else(|| handle_alloc_error(layout));
        #[cfg(target_os = "linux")]
        if alignment == HUGE_PAGE {
            // Memory that the allocator recycles is already on small pages, unless those are given back first.
            for advice in [libc::MADV_DONTNEED, libc::MADV_HUGEPAGE] {
                // SAFETY: the range lies within this allocation, which holds nothing yet.
                unsafe { libc::madvise(first.as_ptr().cast(), bytes / HUGE_PAGE * HUGE_PAGE, advice) };
            }
        }
        let slice = Self { items: NonNull::slice_from_raw_parts(first.cast(), count), layout };
        // SAFETY: the allocation is aligned for `T` and has room for `count`, and nothing else refers to it.
        let slots = unsafe { std::slice::from_raw_parts_mut(first.as_ptr().cast::<MaybeUninit<T>>(), count) };
        parallel::update(slots, |index, slot| _ = slot.write(value(index)));
        slice
    }
}

impl<T: Copy> std::ops::Deref for HugePageSlice<T> {
    type Target = [T];

    #[inline(always)]
    #[expect(unsafe_code)]
    fn deref(&self) -> &[T] {
        // SAFETY: `tabulate` returns only once it has written every item.
        unsafe { self.items.as_ref() }
    }
}

impl<T: Copy> Drop for HugePageSlice<T> {
    #[expect(unsafe_code)]
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout, and its items need no drop.
        unsafe { dealloc(self.items.as_ptr().cast(), self.layout) }
    }
}

// SAFETY: it owns its items, as a `Box<[T]>` does.
#[expect(unsafe_code)]
unsafe impl<T: Copy + Send> Send for HugePageSlice<T> {}
// SAFETY: it gives out only shared references to them.
#[expect(unsafe_code)]
unsafe impl<T: Copy + Sync> Sync for HugePageSlice<T> {}
