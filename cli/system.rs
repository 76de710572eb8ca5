//! What the whole process shares, and what only `unsafe` code can set up: the allocator and Ctrl-C.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::c_void;

use kiwi_harness::allocations::{is_watched, note_allocation, note_release};
use kiwi_lang::host::out_of_memory;
use kiwi_lang::interrupt;
use libmimalloc_sys as mi;

use crate::status::INTERRUPTED;

#[global_allocator]
static ALLOCATOR: Mimalloc = Mimalloc;

/// What every block from `mi_malloc` has. The `mimalloc` crate always takes the slower, aligned
/// calls.
const NATURAL_ALIGNMENT: usize = 8;

/// mimalloc, counted for `bench`, with a clean end when memory runs out.
struct Mimalloc;

// SAFETY: mimalloc gives blocks of the size and alignment asked for, and frees any of its blocks.
// The bookkeeping never unwinds.
unsafe impl GlobalAlloc for Mimalloc {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: any size is valid, and a layout's alignment is a power of two.
        allocated(layout.size(), || unsafe {
            match layout.align() {
                ..=NATURAL_ALIGNMENT => mi::mi_malloc(layout.size()),
                align => mi::mi_malloc_aligned(layout.size(), align),
            }
        })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as in `alloc`.
        allocated(layout.size(), || unsafe {
            mi::mi_zalloc_aligned(layout.size(), layout.align())
        })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        released(block, layout);
        // SAFETY: the caller passes a block from this allocator.
        allocated(size, || unsafe {
            mi::mi_realloc_aligned(block.cast(), size, layout.align())
        })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        released(block, layout);
        // SAFETY: the caller passes a block from this allocator.
        unsafe { mi::mi_free(block.cast()) }
    }
}

#[inline(always)]
fn allocated(size: usize, allocate: impl FnOnce() -> *mut c_void) -> *mut u8 {
    // Two calls, so that the usual one need not keep `size` across the allocation.
    let block = if is_watched() {
        let block = allocate();
        note_allocation(block.addr(), size);
        block
    } else {
        allocate()
    };
    if block.is_null() {
        out_of_memory();
    }
    block.cast()
}

#[inline(always)]
fn released(block: *mut u8, layout: Layout) {
    if is_watched() {
        note_release(block.addr(), layout.size());
    }
}

/// The first Ctrl-C asks the script to stop. A second, before it has, ends the process.
pub fn watch_for_ctrl_c() {
    let on_signal = || {
        if interrupt::request() {
            signal_hook::low_level::exit(INTERRUPTED.into());
        }
    };
    // SAFETY: the handler only swaps an atomic and calls `_exit`, which a signal handler may do.
    let registered =
        unsafe { signal_hook::low_level::register(signal_hook::consts::SIGINT, on_signal) };
    // Without the handler, Ctrl-C still ends the process.
    drop(registered);
    #[cfg(unix)]
    let_ctrl_c_end_system_calls();
}

/// The handler is installed with `SA_RESTART`, under which `input()` would go on waiting for Enter.
#[cfg(unix)]
fn let_ctrl_c_end_system_calls() {
    // SAFETY: all zeros is a valid `sigaction`, and the one put back differs from the current in
    // one flag.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(libc::SIGINT, std::ptr::null(), &mut action) == 0 {
            action.sa_flags &= !libc::SA_RESTART;
            libc::sigaction(libc::SIGINT, &action, std::ptr::null_mut());
        }
    }
}
