//! The types that hold no other values: bytes, dates, package references and opaque handles.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::Value;
use super::heap::{Counted, Header};
use super::raw::{Raw, Tag};
use crate::syntax::ast::Name;

#[repr(C)]
pub struct Bytes {
    header: Header,
    data: RefCell<Vec<u8>>,
}

impl Bytes {
    pub fn create(data: Vec<u8>) -> Value {
        let bytes = Bytes {
            header: Header::default(),
            data: RefCell::new(data),
        };
        bytes.into_value()
    }

    /// Run no Kiwi code while holding this.
    #[inline]
    pub fn data(&self) -> Ref<'_, Vec<u8>> {
        self.data.borrow()
    }

    /// Run no Kiwi code while holding this.
    #[inline]
    pub fn data_mut(&self) -> RefMut<'_, Vec<u8>> {
        self.data.borrow_mut()
    }

    pub fn to_value(&self) -> Value {
        self.share()
    }
}

/// A day and a time of day with no zone, as milliseconds since the start of year 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(pub(super) i64);

impl Date {
    pub const ZERO: Date = Date(0);
    const ORIGIN: DateTime = DateTime::constant(1, 1, 1, 0, 0, 0, 0);

    /// None before year 1.
    pub fn from_civil(time: DateTime) -> Option<Date> {
        let milliseconds = time.duration_since(Date::ORIGIN).as_millis() as i64;
        (time >= Date::ORIGIN).then_some(Date(milliseconds))
    }

    pub fn to_civil(self) -> DateTime {
        Date::ORIGIN.saturating_add(SignedDuration::from_millis(self.0))
    }
}

impl From<Date> for Value {
    fn from(date: Date) -> Value {
        Value(Raw {
            tag: Tag::Date,
            bits: date.0 as u64,
        })
    }
}

#[repr(C)]
pub struct PackageRef {
    header: Header,
    pub name: Name,
}

impl PackageRef {
    pub(crate) fn create(name: Name) -> Value {
        let header = Header::default();
        PackageRef { header, name }.into_value()
    }
}

/// A library's own data, which scripts see as a `pointer`. A cycle through it is never freed, so
/// keep values in an object's fields instead.
#[repr(C)]
pub struct Opaque {
    header: Header,
    data: Box<dyn Any>,
}

impl Opaque {
    pub fn create(data: impl Any) -> Value {
        let opaque = Opaque {
            header: Header::default(),
            data: Box::new(data),
        };
        opaque.into_value()
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.data.downcast_ref()
    }
}
