//! The `env` package.

use kiwi_lang::value::{List, Table};
use kiwi_lang::{Error, Kind, Result, Value, natives};

use crate::methods::list;
use crate::support::errors::bad_value;

natives!(
    /// The words of the command line after the script's name.
    fn args(#[interp] interp: &mut Interp) -> Vec<Value> {
        interp
            .process
            .arguments
            .iter()
            .map(|word| word.as_str().into())
            .collect()
    }

    /// The same words as a hashmap. `--key=value` and `--key value` give an entry, a last `--key` gives
    /// `"true"`, and a plain word maps to itself.
    fn argv(#[interp] interp: &mut Interp) -> Table {
        let mut options = Table::new();
        let mut words = interp.process.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            let Some(key) = ["--", "-", "/"]
                .iter()
                .find_map(|prefix| word.strip_prefix(prefix))
            else {
                options.put(word, word);
                continue;
            };
            match key.split_once('=') {
                Some((key, value)) if !key.is_empty() && !value.is_empty() => {
                    options.put(key, value)
                }
                _ if key.is_empty() => {}
                _ => options.put(
                    key,
                    words.next().filter(|next| is_value(next)).unwrap_or("true"),
                ),
            }
        }
        options
    }

    /// One entry of `argv()`, or an empty string.
    fn opt(#[interp] interp: &mut Interp, _key: &Value) -> Result<Value> {
        Ok(argv(interp)
            .get(_key)?
            .cloned()
            .unwrap_or_else(|| "".into()))
    }

    /// A hashmap in which each word listed in `value_opts` maps to the word after it, and any other to true.
    /// Without `args` it reads the command line.
    fn parse_args(
        #[interp] interp: &mut Interp,
        args: Option<&List>,
        value_opts: Option<&List>,
    ) -> Result<Table> {
        let given = args.filter(|args| !args.is_empty()).map(List::to_vec);
        let mut words = given.unwrap_or_else(|| self::args(interp)).into_iter();
        let mut options = Table::new();
        while let Some(word) = words.next() {
            let takes_value = value_opts.map_or(Ok(-1), |listed| list::index(listed, &word))? >= 0;
            let Some(value) = (if takes_value {
                words.next()
            } else {
                Some(true.into())
            }) else {
                let message = format!("the option {} needs a value", interp.display(&word)?);
                return Err(Error::new(Kind::Kiwi, message));
            };
            options.insert(word, value)?;
        }
        Ok(options)
    }

    /// An environment variable, or an empty string.
    fn get(#[interp] interp: &mut Interp, _var_name: &str) -> Value {
        match interp.process.environment.get(_var_name) {
            Some(value) => value.as_str().into(),
            None => (*std::env::var_os(_var_name)
                .unwrap_or_default()
                .to_string_lossy())
            .into(),
        }
    }

    /// Sets an environment variable for the rest of the run. Gives true.
    fn set(#[interp] interp: &mut Interp, _var_name: &str, _var_value: &str) -> Result<bool> {
        if _var_name.is_empty() || _var_name.contains(['=', '\0']) {
            return Err(bad_value(format!(
                "{_var_name:?} cannot name an environment variable"
            )));
        }
        interp
            .process
            .environment
            .insert(_var_name.into(), _var_value.into());
        Ok(true)
    }

    /// All environment variables, as a hashmap.
    fn all(#[interp] interp: &mut Interp) -> Table {
        let mut variables = Table::new();
        for (name, value) in std::env::vars_os() {
            variables.put(&name.to_string_lossy(), &*value.to_string_lossy());
        }
        for (name, value) in &interp.process.environment {
            variables.put(name, value.as_str());
        }
        variables
    }

    /// The absolute path of the interpreter.
    fn bin() -> Result<String> {
        let path = std::env::current_exe().map_err(|cause| {
            Error::new(
                Kind::System,
                format!("cannot find the interpreter: {cause}"),
            )
        })?;
        Ok(path.display().to_string())
    }

    /// An empty string: the library is built in, so it has no folder.
    fn lib() -> &'static str {
        ""
    }
);

fn is_value(word: &str) -> bool {
    !["-", "http://", "https://"]
        .iter()
        .any(|prefix| word.starts_with(prefix))
}
