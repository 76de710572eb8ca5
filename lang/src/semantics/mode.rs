//! How much a fast path is prepared for. The less, the fewer tests it makes.

pub(crate) type Mode = u8;

/// Integers, items of lists, and members where they last were. It makes no call.
pub(crate) const INTEGERS: Mode = 0;
/// The same, with floats, the characters of ASCII strings and the order of short strings.
pub(crate) const SCALARS: Mode = 1;
/// All that needs no allocation and no Kiwi code, a search in a hashmap included.
pub(crate) const ANY: Mode = 2;

/// Marks what follows a failed test of a tag as the rarer way. Without it, the compiler sorts that
/// test in among the later ones.
#[inline(always)]
pub(crate) fn rarer_way() {
    std::hint::cold_path();
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}
