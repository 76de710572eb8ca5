//! The types that hold no other values: bytes, dates, package references and opaque handles.

use std::any::Any;
use std::cell::{Ref, RefCell, RefMut};
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::heap::meter::{self, Footprint};
use crate::heap::{Block, Scalar, Tag, Trace, Value};
use crate::managed;
use crate::syntax::ast::Name;

pub struct ByteString {
    data: RefCell<Vec<u8>>,
    footprint: Footprint,
}

pub type Bytes = Block<ByteString>;

managed!(Bytes, ByteString);

impl Trace for ByteString {}

impl Bytes {
    pub fn create(data: Vec<u8>) -> Value {
        let footprint = Footprint::default();
        footprint.set(data.capacity());
        meter::charge_block(data.len());
        let data = RefCell::new(data);
        Block::allocate(ByteString { data, footprint }).into()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.data.borrow().len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<u8> {
        self.data.borrow().get(index).copied()
    }

    /// Run no Kiwi code while holding this. It is charged as read through.
    #[inline]
    pub fn data(&self) -> Ref<'_, Vec<u8>> {
        meter::charge_block(self.len());
        self.data.borrow()
    }

    /// Run no Kiwi code while holding this.
    #[inline]
    pub fn data_mut(&self) -> RefMut<'_, Vec<u8>> {
        let data = self.data.borrow_mut();
        self.footprint.set(data.capacity());
        data
    }
}

/// A day and a time of day with no zone.
#[derive(Clone, Copy, Debug)]
pub struct Date {
    /// Since the start of year 1.
    milliseconds: i64,
    origin: Origin,
}

/// Which clock a date was read from. Only its formats show this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Unspecified,
    Utc,
    Local,
}

impl Date {
    pub const ZERO: Date = Date {
        milliseconds: 0,
        origin: Origin::Unspecified,
    };
    const START: DateTime = DateTime::constant(1, 1, 1, 0, 0, 0, 0);

    /// None before year 1.
    pub fn from_civil(time: DateTime) -> Option<Date> {
        (time >= Date::START).then(|| Date {
            milliseconds: time.duration_since(Date::START).as_millis() as i64,
            ..Date::ZERO
        })
    }

    pub fn to_civil(self) -> DateTime {
        Date::START.saturating_add(SignedDuration::from_millis(self.milliseconds))
    }

    pub fn origin(self) -> Origin {
        self.origin
    }

    pub fn with_origin(self, origin: Origin) -> Date {
        Date { origin, ..self }
    }
}

impl Ord for Date {
    fn cmp(&self, other: &Date) -> Ordering {
        self.milliseconds.cmp(&other.milliseconds)
    }
}

impl PartialOrd for Date {
    fn partial_cmp(&self, other: &Date) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Date {
    fn eq(&self, other: &Date) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Date {}

impl Hash for Date {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.milliseconds.hash(state);
    }
}

impl From<Date> for Value {
    fn from(date: Date) -> Value {
        Scalar::date((date.milliseconds as u64) << 2 | date.origin as u64).to_value()
    }
}

impl Value {
    #[inline]
    pub fn as_date(&self) -> Option<Date> {
        (self.tag() == Tag::Date).then(|| Date {
            milliseconds: self.bits() as i64 >> 2,
            origin: match self.bits() % 4 {
                1 => Origin::Utc,
                2 => Origin::Local,
                _ => Origin::Unspecified,
            },
        })
    }
}

pub struct PackageRef {
    pub name: Name,
}

managed!(Package, PackageRef);

impl Trace for PackageRef {}

impl PackageRef {
    pub(crate) fn create(name: Name) -> Value {
        Block::allocate(PackageRef { name }).into()
    }
}

/// A library's own data, which scripts see as a `pointer`. A cycle through it is never freed, so
/// keep values in an object's fields instead.
pub struct Opaque(Box<dyn Any>);

managed!(Opaque, Opaque);

impl Trace for Opaque {}

impl Opaque {
    pub fn create(data: impl Any) -> Value {
        Block::allocate(Opaque(Box::new(data))).into()
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.downcast_ref()
    }
}
