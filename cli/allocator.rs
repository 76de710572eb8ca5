//! The process's allocator: mimalloc, counted for `bench`, with a clean end when memory runs out.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;

use kiwi_harness::allocations::Counting;
use kiwi_lang::host::out_of_memory;
use libmimalloc_sys as mi;

#[global_allocator]
static ALLOCATOR: Counting<Mimalloc> = Counting(Mimalloc);

/// What every block from `mi_malloc` has. The `mimalloc` crate always takes the slower, aligned
/// calls.
const NATURAL_ALIGNMENT: usize = 8;

struct Mimalloc;

// SAFETY: mimalloc gives blocks of the size and alignment asked for, and frees any of its blocks.
unsafe impl GlobalAlloc for Mimalloc {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: any size is valid, and a layout's alignment is a power of two.
        or_exit(unsafe {
            match layout.align() {
                ..=NATURAL_ALIGNMENT => mi::mi_malloc(layout.size()),
                align => mi::mi_malloc_aligned(layout.size(), align),
            }
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        or_exit(unsafe { mi::mi_zalloc_aligned(layout.size(), layout.align()) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller passes a block from this allocator.
        or_exit(unsafe { mi::mi_realloc_aligned(block.cast(), size, layout.align()) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the caller passes a block from this allocator.
        unsafe { mi::mi_free(block.cast()) }
    }
}

#[inline(always)]
fn or_exit(block: *mut c_void) -> *mut u8 {
    if block.is_null() {
        out_of_memory();
    }
    block.cast()
}
