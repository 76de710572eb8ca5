//! How far a `for` or `repeat` has come.

use std::cell::Cell;

use super::{Flow, Generator, Interp};
use crate::heap::{Borrowed, Heap, Trace, Value};
use crate::managed;
use crate::semantics::ranges::Numbers;
use crate::source::Span;
use crate::value::{KeyWalk, Map, View};

/// A generator keeps it in its frame, as a block.
pub struct Cursor {
    source: Value,
    way: Way,
    round: Cell<usize>,
}

managed!(Cursor, Cursor);

enum Way {
    /// The next number, and the rest.
    Counting(Cell<Option<i64>>, Numbers),
    Keys(KeyWalk),
    /// With the byte offset, in a string.
    Items(Cell<usize>),
}

impl Cursor {
    pub(crate) fn counting(numbers: Numbers) -> Cursor {
        let way = Way::Counting(Cell::new(Some(numbers.first)), numbers);
        let (source, round) = Default::default();
        Cursor { source, way, round }
    }

    #[inline]
    pub(crate) fn over(source: Value) -> Cursor {
        let way = match source.as_map() {
            Some(map) => Way::Keys(KeyWalk::new(map)),
            None => Way::Items(Cell::new(0)),
        };
        let round = Cell::new(0);
        Cursor { source, way, round }
    }

    /// A generator is not advanced, but resumed.
    #[inline]
    pub(crate) fn generator(&self) -> Option<&Generator> {
        self.source.downcast::<Generator>().map(|it| &**it)
    }

    #[inline]
    pub(crate) fn next_round(&self) -> usize {
        self.round.replace(self.round.get() + 1)
    }

    /// The next values of the two loop variables. The second is null unless it is wanted.
    #[inline(always)]
    pub(crate) fn advance(
        &self,
        wants_second: bool,
        interp: &mut Interp,
        span: &Span,
    ) -> Flow<Option<(Value, Value)>> {
        let round = self.next_round();
        let item = match (&self.way, self.source.as_map()) {
            (Way::Counting(next, numbers), _) => next.get().map(|number| {
                next.set((number != numbers.last).then(|| number + numbers.step));
                number.into()
            }),
            (Way::Keys(walk), Some(map)) => {
                return next_entry(walk, map, wants_second, interp, span);
            }
            _ => self.item(round),
        };
        Ok(item.map(|item| (item, round.into())))
    }

    #[inline]
    fn item(&self, round: usize) -> Option<Value> {
        match (self.source.view(), &self.way) {
            (View::List(list), _) => list.get(round),
            (View::Bytes(bytes), _) => bytes.get(round).map(Value::from),
            (View::Str(text), Way::Items(offset)) => {
                let character = text[offset.get()..].chars().next()?;
                offset.update(|offset| offset + character.len_utf8());
                Some(character.into())
            }
            _ => None,
        }
    }
}

#[inline]
fn next_entry(
    walk: &KeyWalk,
    map: &Map,
    wants_value: bool,
    interp: &mut Interp,
    span: &Span,
) -> Flow<Option<(Value, Value)>> {
    let Some((key, position)) = walk.next(map) else {
        return Ok(None);
    };
    let value = match map.borrow_if(&interp.heap, position, &key) {
        _ if !wants_value => Value::NULL,
        Some(value) => value.to_value(),
        None => interp.check(map.get(&key), *span)?.into(),
    };
    Ok(Some((key, value)))
}

impl Trace for Cursor {
    fn trace(&self, _: &Heap, visit: &mut impl FnMut(Borrowed)) {
        visit(self.source.borrow());
    }
}
