//! The `list` package.

use kiwi_lang::value::{Function, List};
use kiwi_lang::{Result, Value, natives};

use crate::methods::callbacks::{self, first_with, select};
use crate::methods::list;
use crate::support::fields::construct;
use crate::support::positions::or_minus_one;

natives!(
    /// Whether every element fits.
    fn all(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<bool> {
        callbacks::all(interp, _list, _predicate)
    }

    /// Whether some element fits.
    fn any(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<bool> {
        Ok(find(interp, _list, _predicate)? >= 0)
    }

    /// Whether no element fits.
    fn none(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<bool> {
        Ok(!any(interp, _list, _predicate)?)
    }

    /// Whether exactly one element fits.
    fn one(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<bool> {
        Ok(count(interp, _list, _predicate)? == 1)
    }

    /// How many elements fit. Call it as `list::count`: the method of that name takes a value.
    fn count(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<usize> {
        Ok(select(interp, _list, _predicate, true)?.len())
    }

    /// The index of the first element that fits, or -1. Call it as `list::find`.
    fn find(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<i64> {
        let found = first_with(interp, _list.iter(), _predicate, true)?;
        Ok(or_minus_one(found.map(|(index, _)| index)))
    }

    /// The first element that fits, or null.
    fn first_where(
        #[interp] interp: &mut Interp,
        _list: &List,
        _predicate: Function,
    ) -> Result<Option<Value>> {
        Ok(first_with(interp, _list.iter(), _predicate, true)?.map(|(_, item)| item))
    }

    /// The last element that fits, or null.
    fn last_where(
        #[interp] interp: &mut Interp,
        _list: &List,
        _predicate: Function,
    ) -> Result<Option<Value>> {
        let backwards = (0.._list.len()).rev().filter_map(|index| _list.get(index));
        Ok(first_with(interp, backwards, _predicate, true)?.map(|(_, item)| item))
    }

    /// A new list with copies of the elements that do not fit.
    fn reject(#[interp] interp: &mut Interp, _list: &List, _predicate: Function) -> Result<Value> {
        Value::from(select(interp, _list, _predicate, false)?).into_copy()
    }

    /// The same as the method `index`.
    fn index_of(_list: &List, _value: &Value) -> Result<i64> {
        list::index(_list, _value)
    }

    /// The same as the method `lastindex`.
    fn last_index_of(_list: &List, _value: &Value) -> Result<i64> {
        list::lastindex(_list, _value)
    }

    /// Whether no two elements are a strict match.
    fn is_unique(_list: &List) -> Result<bool> {
        Ok(list::unique(_list)?.len() == _list.len())
    }

    /// The sum of the integers alone.
    fn sum_integer(_list: &List) -> i64 {
        _list
            .items()
            .iter()
            .filter_map(Value::as_int)
            .fold(0, i64::wrapping_add)
    }

    /// The sum of the floats alone.
    fn sum_float(_list: &List) -> f64 {
        _list
            .items()
            .iter()
            .filter_map(Value::as_float)
            .fold(0.0, |sum, number| sum + number)
    }

    /// A `ListIterator` over the list.
    fn iterator(#[interp] interp: &mut Interp, _list: &List) -> Result<Value> {
        construct(interp, "ListIterator", &[_list.into()])
    }
);
