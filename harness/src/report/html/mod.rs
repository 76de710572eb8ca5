//! Pages that are one file each and load nothing: a run's report, and a profile.

mod causes;
mod changes;
mod charts;
mod history;
mod plot;
mod profile;
mod run;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub(super) use history::history_page;
pub use profile::profile_page;
pub(super) use run::report_page;

const STYLE: &str = include_str!("assets/page.css");
const SHARED_SCRIPT: &str = include_str!("assets/page.js");
/// Has the browser enforce that the page stays offline.
const POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:";

fn page(title: &str, body: &Markup, script: &str) -> String {
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body {
                main { (body) }
                script { (PreEscaped(SHARED_SCRIPT)) (PreEscaped(script)) }
            }
        }
    };
    markup.into_string() + "\n"
}

/// A column heading that sorts its table when pressed.
fn sortable(title: &str, is_text: bool) -> Markup {
    html! { th.text[is_text] scope="col" { button type="button" { (title) } } }
}
