//! The methods of lists that call a function. The function may change the list meanwhile.

use kiwi_lang::value::{Function, List};
use kiwi_lang::{Caller, Interp, Result, Value, natives};

use crate::support::sorting;

natives!(
    /// Calls `f(element)` for each element, or `f(element, index)` if `f` has two parameters.
    fn each(#[interp] interp: &mut Interp, list: &List, f: Function) -> Result<()> {
        let mut caller = Caller::new(f.0);
        // A native's optional second parameter is no place for an index.
        let declared =
            f.0.as_native()
                .map_or_else(|| f.0.parameter_count(), |f| *f.arity().start());
        for (index, item) in list.iter().enumerate() {
            match declared {
                2.. => caller.call(interp, [item, index.into()])?,
                _ => caller.call(interp, [item])?,
            };
        }
        Ok(())
    }

    /// A new list of `f(element)`.
    fn map(#[interp] interp: &mut Interp, list: &List, f: Function) -> Result<Vec<Value>> {
        let mut caller = Caller::new(f.0);
        let mut results = Vec::with_capacity(list.len());
        for item in list.iter() {
            results.push(caller.call(interp, [item])?);
        }
        Ok(results)
    }

    /// A new list of the elements for which `f` holds.
    pub fn filter(#[interp] interp: &mut Interp, list: &List, f: Function) -> Result<Vec<Value>> {
        select(interp, list, f, true)
    }

    /// Whether `f` holds for every element. It stops at the first failure.
    pub fn all(#[interp] interp: &mut Interp, list: &List, f: Function) -> Result<bool> {
        Ok(first_with(interp, list.iter(), f, false)?.is_none())
    }

    /// Whether `f` holds for no element. It calls `f` on all of them.
    fn none(#[interp] interp: &mut Interp, list: &List, f: Function) -> Result<bool> {
        Ok(filter(interp, list, f)?.is_empty())
    }

    /// Folds the elements with `f(total, element)`. When `f` gives null, the total stays as it was.
    fn reduce(
        #[interp] interp: &mut Interp,
        list: &List,
        start: Value,
        f: Function,
    ) -> Result<Value> {
        let mut caller = Caller::new(f.0);
        let mut total = start;
        for item in list.iter() {
            let next = caller.call(interp, [total.clone(), item])?;
            if !next.is_null() {
                total = next;
            }
        }
        Ok(total)
    }

    /// Sorts the list in place and gives it: ascending, or so that `f(a, b)` holds when `a` goes first.
    /// Equal elements keep their order.
    fn sort<'a>(
        #[interp] interp: &mut Interp,
        list: &'a List,
        f: Option<Function>,
    ) -> Result<&'a List> {
        match f.map(|f| Caller::new(f.0)) {
            Some(mut before) => {
                let sorted = sorting::sorted_by(list, |a, b| {
                    Ok(before.call(interp, [a.clone(), b.clone()])?.is_truthy())
                })?;
                list.refill(&mut interp.heap, sorted)?;
            }
            None => sorting::sort(&mut interp.heap, list)?,
        }
        Ok(list)
    }
);

/// The elements for which the truth of `test` is `wanted`.
#[inline]
pub fn select(
    interp: &mut Interp,
    list: &List,
    test: Function,
    wanted: bool,
) -> Result<Vec<Value>> {
    let mut caller = Caller::new(test.0);
    let mut kept = Vec::new();
    for item in list.iter() {
        if caller.call(interp, [item.clone()])?.is_truthy() == wanted {
            kept.push(item);
        }
    }
    Ok(kept)
}

/// The first item for which the truth of `test` is `wanted`, and how many came before it.
#[inline]
pub fn first_with(
    interp: &mut Interp,
    items: impl Iterator<Item = Value>,
    test: Function,
    wanted: bool,
) -> Result<Option<(usize, Value)>> {
    let mut caller = Caller::new(test.0);
    for (index, item) in items.enumerate() {
        if caller.call(interp, [item.clone()])?.is_truthy() == wanted {
            return Ok(Some((index, item)));
        }
    }
    Ok(None)
}
