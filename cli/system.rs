//! What the whole process shares, and what only `unsafe` code can set up: the allocator, signals and the environment.

use std::alloc::{GlobalAlloc, Layout};
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use kiwi_harness::allocations::{Origin, is_watched, note_allocation, note_release};
use kiwi_lang::host::out_of_memory;
use kiwi_lang::interrupt;
use kiwi_lang::runtime::position::POSITION;
use libmimalloc_sys as mi;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::status::{INTERRUPTED, TERMINATED};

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

/// Gives the path to every interpreter of this process and of its workers. `main` calls it before any
/// other thread starts.
pub fn share_stdlib_path(path: &std::path::Path) {
    // SAFETY: no other thread is running yet.
    unsafe { std::env::set_var(kiwi_stdlib::PATH_VARIABLE, path) }
}

/// By default mimalloc starts by reserving 1 GiB of address space, which under a cap just above that
/// leaves none for the stack. The first allocation comes before `main`, so the loader calls this.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static RESERVE_LESS: extern "C" fn() = {
    extern "C" fn reserve_less() {
        const ARENA_KIB: std::ffi::c_long = 64 << 10;
        // SAFETY: no other thread is running yet.
        unsafe { mi::mi_option_set_default(mi::mi_option_arena_reserve, ARENA_KIB) }
    }
    reserve_less
};

#[inline(always)]
fn allocated(size: usize, allocate: impl FnOnce() -> *mut c_void) -> *mut u8 {
    // Two calls, so that the usual one need not keep `size` across the allocation.
    let block = if is_watched() {
        let block = allocate();
        report_allocation(block.addr(), size);
        block
    } else {
        allocate()
    };
    if block.is_null() {
        out_of_memory();
    }
    block.cast()
}

#[inline(never)]
fn report_allocation(address: usize, size: usize) {
    let origin = POSITION.with(|position| Origin {
        function: position.function.load(Relaxed),
        line: position.line.load(Relaxed),
    });
    note_allocation(address, size, origin);
}

#[inline(always)]
fn released(block: *mut u8, layout: Layout) {
    if is_watched() {
        note_release(block.addr(), layout.size());
    }
}

static IS_SUPERVISING: AtomicBool = AtomicBool::new(false);
static IS_TERMINATED: AtomicBool = AtomicBool::new(false);

/// The first Ctrl-C asks the script to stop. A second, before it has, ends the process.
pub fn watch_for_ctrl_c() {
    handle(SIGINT, || {
        if interrupt::request() && !IS_SUPERVISING.load(Relaxed) {
            signal_hook::low_level::exit(INTERRUPTED.into());
        }
    });
    #[cfg(unix)]
    let_ctrl_c_end_system_calls();
}

/// While it lives, Ctrl-C and SIGTERM only ask for a stop, however often they come. A supervisor
/// always answers, and has results to save and files to delete.
pub struct Supervising;

impl Supervising {
    pub fn start() -> Self {
        IS_SUPERVISING.store(true, Relaxed);
        handle(SIGTERM, || {
            IS_TERMINATED.store(true, Relaxed);
            interrupt::request();
            if !IS_SUPERVISING.load(Relaxed) {
                signal_hook::low_level::exit(TERMINATED.into());
            }
        });
        Self
    }
}

impl Drop for Supervising {
    fn drop(&mut self) {
        IS_SUPERVISING.store(false, Relaxed);
    }
}

/// The exit status for the signal that has asked for a stop.
pub fn interrupted_status() -> u8 {
    if IS_TERMINATED.load(Relaxed) {
        TERMINATED
    } else {
        INTERRUPTED
    }
}

/// Private, as only this file's handlers are known to be fit for a signal.
fn handle(signal: c_int, handler: fn()) {
    // SAFETY: the handlers above only use atomics and call `_exit`, which a signal handler may do.
    let registered = unsafe { signal_hook::low_level::register(signal, handler) };
    // Without the handler, the signal still ends the process.
    drop(registered);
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
