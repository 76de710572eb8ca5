//! The `Heap` struct.

use std::cmp::Ordering;

use kiwi_lang::heap::meter;
use kiwi_lang::syntax::ast::BinaryOp;
use kiwi_lang::value::{List, Object};
use kiwi_lang::{Error, Interp, Kind, Result, Value, natives};

use crate::support::errors::invalid;
use crate::support::fields::Fields;
use crate::support::sorting;

natives!(
    /// An empty heap. It has the largest element on top if `type` is `"max"`, and else the smallest.
    fn new(#[heap] heap: &mut Heap, this: &Object, r#type: Option<&Value>) {
        this.write(heap, "items", Vec::new());
        this.write(
            heap,
            "is_max",
            r#type.and_then(Value::as_str) == Some("max"),
        );
    }

    /// Adds a copy of `value`.
    fn insert(#[interp] interp: &mut Interp, this: &Object, value: &Value) -> Result<()> {
        let items = this.list("items")?;
        items.push(&mut interp.heap, value.copy()?)?;
        let mut heap = Sifter::new(interp, this, &items);
        let mut child = items.len() - 1;
        while child > 0 && heap.beats(child, (child - 1) / 2)? {
            heap.swap(child, (child - 1) / 2);
            child = (child - 1) / 2;
        }
        Ok(())
    }

    /// Removes and gives the top element.
    fn extract_root(#[interp] interp: &mut Interp, this: &Object) -> Result<Value> {
        let items = this.list("items")?;
        let last = items.len().checked_sub(1).ok_or_else(empty)?;
        items.rearrange(&mut interp.heap, |items| items.swap(0, last));
        let top = items.pop(&mut interp.heap).unwrap_or_default();
        let mut heap = Sifter::new(interp, this, &items);
        let mut parent = 0;
        loop {
            let mut best = parent;
            for child in [2 * parent + 1, 2 * parent + 2] {
                if child < last && heap.beats(child, best)? {
                    best = child;
                }
            }
            if best == parent {
                return Ok(top);
            }
            heap.swap(parent, best);
            parent = best;
        }
    }

    /// The top element.
    fn peek(this: &Object) -> Result<Value> {
        this.list("items")?.get(0).ok_or_else(empty)
    }

    /// The number of elements.
    fn size(this: &Object) -> Result<usize> {
        Ok(this.list("items")?.len())
    }

    /// Whether there are no elements.
    fn is_empty(this: &Object) -> Result<bool> {
        Ok(size(this)? == 0)
    }
);

#[cold]
fn empty() -> Error {
    Error::new(Kind::Kiwi, "Heap is empty")
}

/// Compares and moves the elements of a heap whose size must not change meanwhile.
struct Sifter<'a> {
    interp: &'a mut Interp,
    items: &'a List,
    operator: BinaryOp,
    winning: Ordering,
}

impl<'a> Sifter<'a> {
    #[inline]
    fn new(interp: &'a mut Interp, this: &Object, items: &'a List) -> Self {
        let (operator, winning) = match this.read("is_max").is_truthy() {
            true => (BinaryOp::Greater, Ordering::Greater),
            false => (BinaryOp::Less, Ordering::Less),
        };
        Sifter {
            interp,
            items,
            operator,
            winning,
        }
    }

    #[inline(always)]
    fn beats(&mut self, a: usize, b: usize) -> Result<bool> {
        let items = self.items.items_uncharged();
        meter::charge_steps(4);
        if items[a].as_object().is_none() {
            return sorting::lies(&items[a], self.winning, &items[b]);
        }
        let (size, a, b) = (items.len(), items[a].clone(), items[b].clone());
        drop(items);
        let wins = self.interp.binary(self.operator, &a, &b)?.is_truthy();
        if self.items.len() != size {
            return Err(invalid(
                "the heap was changed while it compared two elements",
            ));
        }
        Ok(wins)
    }

    #[inline(always)]
    fn swap(&mut self, a: usize, b: usize) {
        self.items
            .rearrange(&mut self.interp.heap, |items| items.swap(a, b));
    }
}
