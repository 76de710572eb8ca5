//! What `owner.name` means. An object has fields; a hashmap, a struct and an enum have keys.

use crate::heap::Borrowed;
use crate::value::{Class, Map};

/// A hashmap itself, or the static variables of a struct, or the members of an enum.
#[inline]
pub(crate) fn keyed(owner: Borrowed<'_>) -> Option<&Map> {
    owner.map().or(owner.downcast().map(Class::statics))
}
