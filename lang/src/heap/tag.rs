//! The first word of a value.

/// What the second word holds. The order matters: one comparison tells whether a value is a number,
/// whether it is counted, or whether it can be part of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum Tag {
    Int,
    Float,
    Date,
    Null,
    False,
    True,
    /// A string of up to eight bytes, none of them zero. Every such string has this form.
    Short,
    Native,
    /// How a statement ended, when not by `return`. No script sees these.
    Done,
    Break,
    Next,
    /// An unset global or a removed entry; from a fast path, "ask the general one".
    Unset,
    Str,
    Bytes,
    Package,
    Opaque,
    List,
    Map,
    Object,
    Closure,
    Wrapper,
    Class,
    Generator,
    Cell,
    Cursor,
}

impl Tag {
    #[inline]
    pub fn is_number(self) -> bool {
        self as u64 <= Tag::Float as u64
    }

    #[inline]
    pub fn is_counted(self) -> bool {
        self as u64 >= Tag::Str as u64
    }

    #[inline]
    pub fn is_container(self) -> bool {
        self as u64 >= Tag::List as u64
    }

    /// Whether two values with this tag match just when their second words do.
    #[inline]
    pub fn matches_by_bits(self) -> bool {
        // As a mask, because the compiler makes three tests of a pattern.
        const UNCOUNTED: u64 = (1 << Tag::Unset as u64) - 1;
        const MASK: u64 = UNCOUNTED & !(1 << Tag::Float as u64 | 1 << Tag::Date as u64);
        MASK >> self as u64 & 1 != 0
    }
}
