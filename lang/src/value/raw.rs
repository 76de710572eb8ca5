//! The two words of a value, without ownership.

/// What the second word holds. The order matters: one comparison tells whether a value is a number,
/// whether it is counted, or whether it can be part of a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u64)]
pub(crate) enum Tag {
    Int,
    Float,
    Null,
    False,
    True,
    /// A string of up to eight bytes, none of them zero. Every such string has this form.
    Short,
    Date,
    Native,
    /// How a statement ended, when not by `return`. No script sees these.
    Done,
    Break,
    Next,
    /// An unset global or a removed key; from a fast path, "ask the general one".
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
}

/// A float is kept as its bits, because Rust returns a pair in registers only if both are integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Raw {
    pub tag: Tag,
    pub bits: u64,
}

impl Raw {
    pub const NULL: Raw = Raw::bare(Tag::Null);
    pub const UNSET: Raw = Raw::bare(Tag::Unset);

    #[inline(always)]
    pub const fn bare(tag: Tag) -> Raw {
        Raw { tag, bits: 0 }
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Raw {
        Raw::bare(if value { Tag::True } else { Tag::False })
    }

    #[inline(always)]
    pub const fn int(value: i64) -> Raw {
        Raw {
            tag: Tag::Int,
            bits: value as u64,
        }
    }

    #[inline(always)]
    pub const fn float(value: f64) -> Raw {
        Raw {
            tag: Tag::Float,
            bits: value.to_bits(),
        }
    }

    #[inline(always)]
    pub fn pointing<T>(tag: Tag, pointer: *const T) -> Raw {
        let bits = pointer.expose_provenance() as u64;
        Raw { tag, bits }
    }

    #[inline(always)]
    pub fn pointer<T>(self) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.bits as usize)
    }

    #[inline(always)]
    pub fn is_counted(self) -> bool {
        self.tag as u64 >= Tag::Str as u64
    }

    #[inline(always)]
    pub fn is_container(self) -> bool {
        self.tag as u64 >= Tag::List as u64
    }

    #[inline(always)]
    pub fn is_unset(self) -> bool {
        self.tag == Tag::Unset
    }

    /// None if it is unset.
    #[inline(always)]
    pub fn known(self) -> Option<Raw> {
        if self.is_unset() {
            std::hint::cold_path();
            return None;
        }
        Some(self)
    }

    #[inline(always)]
    pub fn is_number(self) -> bool {
        self.tag as u64 <= Tag::Float as u64
    }

    /// Whether a strict match with it is a match of both words.
    #[inline(always)]
    pub fn matches_by_bits(self) -> bool {
        !self.is_counted() && self.tag != Tag::Float
    }
}
