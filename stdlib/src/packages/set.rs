//! The `Set` struct. Its elements are the keys of a hashmap.

use kiwi_lang::syntax::ast::BinaryOp;
use kiwi_lang::value::{Map, Object, Table};
use kiwi_lang::{Interp, Kind, Result, Value, View, natives};

use crate::support::errors::wrong_type;
use crate::support::fields::{Fields, Held, construct};

natives!(
    /// A set of the elements of a list or of another set.
    fn new(#[heap] heap: &mut Heap, this: &Object, data: Option<&Value>) -> Result<()> {
        let mut members = Table::new();
        data.map_or(Ok(()), |data| add_all(&mut members, data))?;
        this.write(heap, "items", members);
        Ok(())
    }

    /// Adds a copy of `item`, unless it is there.
    fn add(#[heap] heap: &mut Heap, this: &Object, item: &Value) -> Result<()> {
        members(this)?
            .insert(heap, item.clone(), Value::NULL)
            .map(drop)
    }

    /// Removes the elements that `==` the item.
    fn remove(#[interp] interp: &mut Interp, this: &Object, item: &Value) -> Result<()> {
        let members = members(this)?;
        let remove_if_equal = |interp: &mut Interp, member: Value| {
            if interp.binary(BinaryOp::Equal, &member, item)?.is_truthy() {
                members.remove(&mut interp.heap, &member)?;
            }
            Ok(())
        };
        match item.view() {
            View::Object(object) if interp.struct_method(object.class(), "==").is_some() => members
                .keys()
                .into_iter()
                .try_for_each(|member| remove_if_equal(interp, member)),
            View::Float(number) => {
                remove_if_equal(interp, (number as i64).into())?;
                remove_if_equal(interp, item.clone())
            }
            View::Int(number) => {
                members.remove(&mut interp.heap, &(number as f64).into())?;
                members.remove(&mut interp.heap, item).map(drop)
            }
            _ => members.remove(&mut interp.heap, item).map(drop),
        }
    }

    /// Adds each element of a list or set.
    fn merge(#[heap] heap: &mut Heap, this: &Object, data: &Value) -> Result<()> {
        let members = members(this)?;
        elements(data)?
            .iter()
            .try_for_each(|item| members.insert(heap, item.clone(), Value::NULL).map(drop))
    }

    /// Removes every element.
    fn clear(#[heap] heap: &mut Heap, this: &Object) -> Result<()> {
        members(this)?.clear(heap);
        Ok(())
    }

    /// Whether the item is an element.
    fn contains(this: &Object, item: &Value) -> Result<bool> {
        members(this)?.contains(item)
    }

    /// The number of elements.
    fn size(this: &Object) -> Result<usize> {
        Ok(members(this)?.len())
    }

    /// A new set of these elements and then those of a list or set.
    fn union(#[interp] interp: &mut Interp, this: &Object, data: &Value) -> Result<Value> {
        let mut all = members(this)?.table().clone();
        add_all(&mut all, data)?;
        set_of(interp, all)
    }

    /// A new set of the elements that are not in a list or set.
    fn difference(#[interp] interp: &mut Interp, this: &Object, data: &Value) -> Result<Value> {
        let (others, mut kept) = (lookup(data)?, members(this)?.table().clone());
        // Each member was hashed when it was added, so looking it up cannot fail.
        kept.retain(|member| !holds(&others, member).unwrap_or(false));
        set_of(interp, kept)
    }

    /// Whether it shares an element with a list or set.
    fn intersect(this: &Object, data: &Value) -> Result<bool> {
        any_lookup_gives(true, data, &this.into())
    }

    /// Whether it shares no element with a list or set.
    fn disjoint(this: &Object, data: &Value) -> Result<bool> {
        Ok(!intersect(this, data)?)
    }

    /// Whether all its elements are in a list or set.
    fn subset(this: &Object, data: &Value) -> Result<bool> {
        Ok(!any_lookup_gives(false, &this.into(), data)?)
    }

    /// Whether it has all the elements of a list or set.
    fn superset(this: &Object, data: &Value) -> Result<bool> {
        Ok(!any_lookup_gives(false, data, &this.into())?)
    }

    /// A list with copies of the elements.
    fn to_list(this: &Object) -> Result<Vec<Value>> {
        Ok(members(this)?.keys())
    }

    /// The text of the list of elements.
    fn to_string(#[interp] interp: &mut Interp, this: &Object) -> Result<Value> {
        interp.to_text(&members(this)?.keys().into())
    }

    /// Always `"Set"`.
    fn r#type(_this: &Object) -> &'static str {
        "Set"
    }
);

#[inline(always)]
fn members(this: &Object) -> Result<Held<Map>> {
    this.map("items")
}

fn as_set(value: &Value) -> Option<&Object> {
    value
        .as_object()
        .filter(|object| object.class().lineage().any(|class| class.name() == "Set"))
}

fn elements(data: &Value) -> Result<Vec<Value>> {
    match (data.as_list(), as_set(data)) {
        (Some(list), _) => Ok(list.to_vec()),
        (_, Some(set)) => Ok(members(set)?.keys()),
        _ => Err(wrong_type("a list or a `Set` is needed", data).with_kind(Kind::Kiwi)),
    }
}

fn add_all(members: &mut Table, data: &Value) -> Result<()> {
    let items = elements(data)?;
    members.reserve(items.len().saturating_sub(members.len()));
    for item in items {
        members.insert(item, Value::NULL)?;
    }
    members.trim();
    Ok(())
}

/// A hashmap whose keys are the elements of a list or set.
fn lookup(data: &Value) -> Result<Value> {
    if let Some(set) = as_set(data) {
        return Ok(members(set)?.to_value());
    }
    let mut table = Table::new();
    add_all(&mut table, data)?;
    Ok(table.into())
}

#[inline]
fn holds(lookup: &Value, item: &Value) -> Result<bool> {
    lookup.as_map().map_or(Ok(false), |map| map.contains(item))
}

/// Looks for each element of `items` in `container`, until the answer is `wanted`.
fn any_lookup_gives(wanted: bool, items: &Value, container: &Value) -> Result<bool> {
    let container = lookup(container)?;
    for item in elements(items)? {
        if holds(&container, &item)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn set_of(interp: &mut Interp, members: Table) -> Result<Value> {
    let set = construct(interp, "Set", &[])?;
    if let Some(object) = set.as_object() {
        object.write(&mut interp.heap, "items", members);
    }
    Ok(set)
}
