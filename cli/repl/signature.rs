//! The signature of the call that is being typed.

use kiwi_lang::syntax::{TokenKind, tokenize};
use kiwi_lang::value::{Class, Signature};
use kiwi_lang::{Interp, Value, View};
use kiwi_stdlib::manual;
use kiwi_suite::LIBRARY;

use super::completion::{split_last_name, value_at_end};

/// For the text before the cursor: the signature of the innermost call that is still open.
pub fn of_open_call(interp: &mut Interp, typed: &str) -> Option<String> {
    let mut open = Vec::new();
    for token in tokenize(typed) {
        match token.kind {
            TokenKind::OpenParen => open.push(token.span.start as usize),
            TokenKind::CloseParen => _ = open.pop(),
            _ => {}
        }
    }
    open.into_iter()
        .rev()
        .find_map(|paren| of_callee(interp, &typed[..paren]))
}

/// The signature of the function or method in whose name the text ends.
pub fn of_callee(interp: &mut Interp, text: &str) -> Option<String> {
    let (before, name) = split_last_name(text);
    let Some(receiver) = before.strip_suffix('.') else {
        let function = interp.global(name)?;
        return match function.as_class() {
            Some(class) => of_struct_method(interp, class, "new"),
            None => of_function(name, &function, false),
        };
    };
    let Some(receiver) = value_at_end(interp, receiver) else {
        let mut natives = LIBRARY.methods.iter().flat_map(|set| set.natives);
        return natives
            .find(|native| native.name == name)
            .map(|native| manual::signature(native, true));
    };
    let own = match receiver.view() {
        View::Object(object) => of_struct_method(interp, object.class(), name),
        View::Class(class) => of_struct_method(interp, class, name),
        View::Package(package) => return of_callee(interp, &format!("{}::{name}", package.name)),
        _ => None,
    };
    own.or_else(|| {
        Some(manual::signature(
            LIBRARY.method(receiver.kind(), name)?,
            true,
        ))
    })
    .or_else(|| {
        of_function(
            name,
            &interp.global(&format!("{}::{name}", receiver.kind().name()))?,
            true,
        )
    })
}

fn of_struct_method(interp: &mut Interp, class: &Class, name: &str) -> Option<String> {
    let method = interp.struct_method(class, name)?;
    of_function(name, &method, method.as_native().is_some())
}

fn of_function(name: &str, function: &Value, hides_first: bool) -> Option<String> {
    if let Some(native) = function.as_native() {
        return Some(manual::signature(native, hides_first));
    }
    let Signature {
        parameters, rest, ..
    } = function.signature()?;
    let parameters = parameters.into_iter().skip(hides_first.into());
    let shown = parameters.map(|(name, has_default)| if has_default { name + "?" } else { name });
    let shown: Vec<_> = shown.chain(rest.map(|rest| format!("*{rest}"))).collect();
    Some(format!("{name}({})", shown.join(", ")))
}
